#pragma once

#include <cstddef>
#include <cstdint>

// The limits of akin.proto that the client heeds too.

namespace akin {

inline constexpr int64_t kMaxUploadBytes = int64_t{8} << 30;
inline constexpr size_t kMaxModelBytes = 512 << 20;
// Longer tags in files are cut to this.
inline constexpr size_t kMaxTagBytes = 1024;

}  // namespace akin
