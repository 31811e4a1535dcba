#include "models/math/banded_matrix.h"

#include <algorithm>

#include "models/math/highway_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/math/banded_matrix.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace akin::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kTileCols = BandedMatrix::kTileCols;
using Floats = hn::CappedTag<float, kTileCols>;
constexpr size_t kFloats = hn::MaxLanes(Floats());
constexpr size_t kVectors = kTileCols / kFloats;
// With eight sums, an addition need not wait for the one before.
constexpr size_t kRowsAtOnce = std::max<size_t>(8 / kVectors, 1);

// For kRows rows from `in` on, and the first `cols` columns of the tile.
template <size_t kRows>
HWY_INLINE void ApplyTile(const BandedMatrix::Tile& tile, const float* in, size_t in_stride,
                          size_t cols, float* out, size_t out_stride) {
  const Floats d;
  hn::Vec<Floats> sums[kRows * kVectors];
  for (auto& sum : sums) sum = Zero(d);
  in += tile.first_row;
  const float* const end = tile.weights.data() + tile.weights.size();
  for (const float* weights = tile.weights.data(); weights < end; weights += kTileCols, ++in) {
    for (size_t r = 0; r < kRows; ++r) {
      const auto input = Set(d, in[r * in_stride]);
      for (size_t v = 0; v < kVectors; ++v) {
        auto& sum = sums[r * kVectors + v];
        sum = MulAdd(input, Load(d, weights + v * kFloats), sum);
      }
    }
  }
#pragma GCC unroll 8
  for (size_t r = 0; r < kRows; ++r) {
    float spare[kTileCols];
    float* const to = cols == kTileCols ? out + r * out_stride : spare;
    for (size_t v = 0; v < kVectors; ++v) StoreU(sums[r * kVectors + v], d, to + v * kFloats);
    if (to == spare) std::copy_n(spare, cols, out + r * out_stride);
  }
}

template <size_t kRows>
void ApplyToRows(std::span<const BandedMatrix::Tile> tiles, size_t cols, MatrixView inputs,
                 float* out) {
  size_t row = 0;
  for (; row + kRows <= inputs.rows; row += kRows) {
    for (size_t col = 0; col < cols; col += kTileCols) {
      ApplyTile<kRows>(tiles[col / kTileCols], inputs.row(row).data(), inputs.stride,
                       std::min(kTileCols, cols - col), out + row * cols + col, cols);
    }
  }
  if constexpr (kRows > 1)
    ApplyToRows<kRows / 2>(tiles, cols, inputs.Rows(row, inputs.rows), out + row * cols);
}

void ApplyTiles(std::span<const BandedMatrix::Tile> tiles, size_t cols, MatrixView inputs,
                float* out) {
  ApplyToRows<kRowsAtOnce>(tiles, cols, inputs, out);
}

}  // namespace akin::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace akin {

HWY_EXPORT(ApplyTiles);

BandedMatrix::BandedMatrix(std::span<const Column> columns) : cols_(columns.size()) {
  for (size_t first = 0; first < cols_; first += kTileCols) {
    const auto some = columns.subspan(first, std::min(kTileCols, cols_ - first));
    Tile& tile = tiles_.emplace_back();
    tile.first_row = std::ranges::min_element(some, {}, &Column::first_row)->first_row;
    for (size_t col = 0; col < some.size(); ++col) {
      size_t row = some[col].first_row - tile.first_row;
      tile.weights.resize(
          std::max(tile.weights.size(), (row + some[col].weights.size()) * kTileCols));
      for (const float weight : some[col].weights) tile.weights[row++ * kTileCols + col] = weight;
    }
    rows_ = std::max(rows_, tile.first_row + tile.weights.size() / kTileCols);
  }
}

void BandedMatrix::Apply(MatrixView inputs, std::span<float> out) const {
  HWY_DYNAMIC_DISPATCH(ApplyTiles)(tiles_, cols_, inputs, out.data());
}

}  // namespace akin
#endif
