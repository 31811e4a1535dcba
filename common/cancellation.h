#pragma once

#include <functional>

namespace akin {

// Polled during long work, which ends with CANCELLED once it returns true.
using IsCancelled = std::function<bool()>;

inline bool NeverCancelled() { return false; }

}  // namespace akin
