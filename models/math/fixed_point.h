#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "models/math/aligned.h"
#include "models/math/matrix.h"

// Matrix products in 16-bit integers, which are twice as fast as those in floats. Each vector is
// scaled to a length of 32,767, so no sum can overflow, and a product is off by about 1e-5 of its
// two vectors' lengths. That is less than storing a descriptor loses.

namespace akin {

// The left side of a product.
struct FixedRows {
  FixedRows() = default;
  explicit FixedRows(MatrixView rows) { Assign(rows); }
  // Reuses the storage.
  void Assign(MatrixView rows);

  // Of a row, whose end is filled up with a zero.
  size_t pair_count = 0;
  AlignedVector<int16_t> values;
  // What 1 stands for in each row.
  std::vector<float> units;
};

// The right side.
struct FixedColumns {
  // So many lie side by side: a pair of values of each, and then the next pairs.
  static constexpr size_t kTileCols = 16;

  // Each row of `transposed` becomes a column.
  explicit FixedColumns(MatrixView transposed);

  size_t count = 0;
  // These two are filled up to whole tiles.
  AlignedVector<int16_t> values;
  std::vector<float> units;
};

// out += a b, where `out` holds the product's rows back to back. The shapes must fit.
void AddProduct(const FixedRows& a, const FixedColumns& b, std::span<float> out);

}  // namespace akin
