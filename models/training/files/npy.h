#pragma once

#include <filesystem>

#include "common/status.h"
#include "models/math/matrix.h"

namespace akin {

// A two-dimensional NumPy array of finite little-endian floats of 2, 4 or 8 bytes, in either
// order, of up to 8 GiB. A failure names the file and the cause.
absl::StatusOr<Matrix> ReadNpy(const std::filesystem::path& path);

}  // namespace akin
