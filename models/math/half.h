#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace akin {

// IEEE 754 half precision, two little-endian bytes a value.
std::string EncodeHalves(std::span<const float> values);
std::vector<float> DecodeHalves(absl::string_view bytes);

}  // namespace akin
