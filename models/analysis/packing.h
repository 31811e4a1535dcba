#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

// The precision of descriptors, and the bytes in which a catalogue keeps them.

namespace akin {

// To half precision. One of over 512 dimensions, whose errors average out, is rounded on to at most
// 256 even steps over its range.
std::vector<float> RoundDescriptor(std::span<const float> values);

// An even count of bytes is half-precision numbers. Where it is shorter and loses nothing, the
// count is odd: the lowest value and the step in half precision, how many bytes of padding there
// are, the padding, and then a byte of steps for each value.
std::string PackDescriptor(std::span<const float> values);
std::vector<float> UnpackDescriptor(absl::string_view bytes);

}  // namespace akin
