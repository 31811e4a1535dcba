#pragma once

#include <cstdint>

#include "absl/strings/string_view.h"

namespace akin {

// Of up to eight bytes.
inline uint64_t BigEndian(absl::string_view bytes) {
  uint64_t number = 0;
  for (const char byte : bytes) number = number << 8 | static_cast<uint8_t>(byte);
  return number;
}

}  // namespace akin
