#pragma once

#include <cstddef>
#include <cstring>

// Eight floats at once, for loops that the compiler does not vectorise well by itself. In a
// function marked AKIN_VECTOR_LOOPS they are one register where the processor has AVX2, and two
// elsewhere.

namespace akin {

inline constexpr size_t kLanes = 8;
using Lanes = float __attribute__((vector_size(kLanes * sizeof(float))));

[[gnu::always_inline]] inline Lanes Load(const void* from) {
  Lanes lanes;
  std::memcpy(&lanes, from, sizeof lanes);
  return lanes;
}

[[gnu::always_inline]] inline void Store(const Lanes& lanes, void* to) {
  std::memcpy(to, &lanes, sizeof lanes);
}

[[gnu::always_inline]] inline float SumOf(const Lanes& x) {
  return ((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7]));
}

}  // namespace akin
