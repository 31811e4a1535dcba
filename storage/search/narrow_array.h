#pragma once

#include <variant>

#include "storage/search/index_file.h"
#include "storage/search/row_mask.h"

namespace akin {

// Numbers in an IndexFile, each in as few bytes as the highest needs.
class NarrowArray {
 public:
  // Element i is `numbers[order[i]]`.
  template <typename Number>
  static void Write(const std::vector<Number>& numbers, std::span<const uint32_t> order,
                    IndexFileWriter& file) {
    uint64_t highest = 0;
    for (const uint64_t number : numbers) highest = std::max(highest, number);
    WithTypeOf((std::bit_width(highest) + 7) / 8, [&]<typename Narrow>(Narrow) {
      file.Write(order, [&](size_t row) { return static_cast<Narrow>(numbers[row]); });
    });
  }

  NarrowArray() = default;
  // The file must outlive it.
  NarrowArray(IndexFile& file, size_t size) {
    WithTypeOf(IndexFile(file).Next<char>().size() / std::max<size_t>(size, 1),
               [&]<typename Narrow>(Narrow) { numbers_ = file.Next<Narrow>(); });
  }

  uint64_t operator[](size_t row) const {
    return std::visit([row](auto numbers) -> uint64_t { return numbers[row]; }, numbers_);
  }
  RowMask Where(const auto& fits) const {
    return std::visit([&](auto numbers) { return RowMask::WhereEach(numbers, fits); }, numbers_);
  }

 private:
  // Calls `use` with a zero of the smallest type that has so many bytes.
  static void WithTypeOf(size_t byte_count, const auto& use) {
    if (byte_count <= 1) return use(uint8_t{});
    if (byte_count <= 2) return use(uint16_t{});
    if (byte_count <= 4) return use(uint32_t{});
    use(uint64_t{});
  }

  std::variant<std::span<const uint8_t>, std::span<const uint16_t>, std::span<const uint32_t>,
               std::span<const uint64_t>>
      numbers_;
};

}  // namespace akin
