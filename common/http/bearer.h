#pragma once

#include "absl/strings/string_view.h"

namespace akin {

inline constexpr size_t kMinTokenBytes = 16;

// Whether an Authorization header holds this token. The time tells nothing of the token, not even
// its length.
bool Bears(absl::string_view authorization, absl::string_view token);

}  // namespace akin
