#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace akin {

inline constexpr size_t kByteRowMultiple = 32;

// Borrowed rows, back to back. `row_bytes` is a multiple of kByteRowMultiple, up to 32,768.
struct ByteRows {
  const uint8_t* data;
  size_t count;
  size_t row_bytes;

  std::span<const uint8_t> row(size_t r) const { return {data + r * row_bytes, row_bytes}; }
  ByteRows Rows(size_t begin, size_t end) const {
    return {data + begin * row_bytes, end - begin, row_bytes};
  }
};

// out[q * stride + r] = the exact distance from query q to row r. However many queries there are,
// `rows` are fetched from memory once if they fit the cache.
void DistancesL1(ByteRows queries, ByteRows rows, uint32_t* out, size_t stride);
void DistancesSquaredL2(ByteRows queries, ByteRows rows, uint32_t* out, size_t stride);

}  // namespace akin
