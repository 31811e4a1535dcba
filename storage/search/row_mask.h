#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <vector>

namespace akin {

// Some of the rows of a table. Masks that are combined have equal sizes.
class RowMask {
 public:
  explicit RowMask(size_t size = 0, bool has_all = false)
      : size_(size), words_((size + 63) / 64, has_all ? UINT64_MAX : 0) {}

  template <typename Holds>
  static RowMask Where(size_t size, const Holds& holds) {
    RowMask mask(size);
    for (size_t first = 0; first < size; first += 64) {
      // A byte a row first, so that no row waits for the one before.
      std::array<uint8_t, 64> bytes{};
      const size_t count = std::min(bytes.size(), size - first);
#pragma GCC unroll 8
      for (size_t i = 0; i < count; ++i) bytes[i] = holds(first + i) ? 1 : 0;
      uint64_t word = 0;
      // The product gathers the lowest bits of eight bytes in its top byte.
      for (const uint64_t eight : std::bit_cast<std::array<uint64_t, 8>>(bytes))
        word = word >> 8 | (eight * 0x0102040810204080 & uint64_t{0xFF} << 56);
      mask.words_[first / 64] = word;
    }
    return mask;
  }

  static RowMask WhereEach(auto values, const auto& fits) {
    return Where(values.size(), [fits, values](size_t row) { return fits(values[row]); });
  }

  bool Has(size_t row) const { return (words_[row / 64] >> row % 64 & 1) != 0; }
  void Add(size_t row) { words_[row / 64] |= uint64_t{1} << row % 64; }

  // The first from `row` on, or else `end`.
  size_t Next(size_t row, size_t end) const {
    for (; row < end; row = row / 64 * 64 + 64) {
      if (const uint64_t rest = words_[row / 64] >> row % 64; rest != 0)
        return std::min(row + std::countr_zero(rest), end);
    }
    return end;
  }

  RowMask operator&&(const RowMask& other) const { return Combined(other, std::bit_and()); }
  RowMask operator||(const RowMask& other) const { return Combined(other, std::bit_or()); }
  RowMask operator!() const { return Combined(RowMask(size_, true), std::bit_xor()); }

 private:
  template <typename Operation>
  RowMask Combined(const RowMask& other, Operation operation) const {
    RowMask result(size_);
    std::ranges::transform(words_, other.words_, result.words_.begin(), operation);
    return result;
  }

  size_t size_;
  // The bits beyond the size mean nothing.
  std::vector<uint64_t> words_;
};

}  // namespace akin
