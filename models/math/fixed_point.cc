#include "models/math/fixed_point.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "models/math/highway_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/math/fixed_point.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace akin::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kTileCols = FixedColumns::kTileCols;
constexpr float kFullLength = 32'767;

// The last vector of a row overlaps the one before, so a row must fill one. The rows go through
// each step together, so that none waits for its own sum or root.
template <size_t kRows, class D>
HWY_INLINE void FixSome(D d, MatrixView rows, size_t first, FixedRows& fixed) {
  const size_t lanes = Lanes(d);
  const size_t last = rows.cols - lanes;
  const float* const in = rows.row(first).data();
  hn::Vec<D> squares[kRows];
  for (auto& sum : squares) sum = Set(d, 1e-30F);
  for (size_t next = 0; next < rows.cols; next += lanes) {
    const size_t at = std::min(next, last);
    const auto is_repeated = FirstN(d, next - at);
    for (size_t r = 0; r < kRows; ++r) {
      const auto x = IfThenZeroElse(is_repeated, LoadU(d, in + r * rows.stride + at));
      squares[r] = MulAdd(x, x, squares[r]);
    }
  }
  float scales[kRows];
  for (size_t r = 0; r < kRows; ++r) {
    fixed.units[first + r] = std::sqrt(GetLane(SumOfLanes(d, squares[r]))) * (1 / kFullLength);
    scales[r] = 1 / fixed.units[first + r];
  }
  const hn::Rebind<int16_t, D> words;
  const size_t size = 2 * fixed.pair_count;
  int16_t* const out = &fixed.values[first * size];
  for (size_t r = 0; r < kRows; ++r) out[r * size + size - 1] = 0;
  for (size_t next = 0; next < rows.cols; next += lanes) {
    const size_t at = std::min(next, last);
    for (size_t r = 0; r < kRows; ++r) {
      const auto x = Mul(LoadU(d, in + r * rows.stride + at), Set(d, scales[r]));
      StoreU(DemoteTo(words, NearestInt(x)), words, out + r * size + at);
    }
  }
}

void FixRows(MatrixView rows, FixedRows& fixed) {
  const hn::ScalableTag<float> d;
  size_t r = 0;
  if (rows.cols >= Lanes(d)) {
    for (; r + 4 <= rows.rows; r += 4) FixSome<4>(d, rows, r, fixed);
    for (; r < rows.rows; ++r) FixSome<1>(d, rows, r, fixed);
  }
  for (; r < rows.rows; ++r) FixSome<1>(hn::CappedTag<float, 1>(), rows, r, fixed);
}

using Sums = hn::CappedTag<int32_t, kTileCols>;
constexpr size_t kSums = hn::MaxLanes(Sums());
// The sums of a block, and what it loads, fit the registers.
constexpr size_t kBlockRows = kSums == 16 ? 8 : 4;
constexpr size_t kBlockVectors = kSums == 16 ? 3 : 2;

// GCC keeps two copies of a sum in Highway's own type, and then runs out of registers.
using Totals = int32_t __attribute__((vector_size(kSums * sizeof(int32_t))));

// In each lane, the product of the pair at `a` and that lane's own pair from `b`.
HWY_INLINE Totals PairProducts(const int16_t* a, const int16_t* b) {
#if HWY_TARGET == HWY_SCALAR
  return Totals{a[0] * b[0] + a[1] * b[1]};
#else
  const hn::Repartition<int16_t, Sums> words;
  int32_t pair = 0;
  std::memcpy(&pair, a, sizeof pair);
  auto others = Zero(Sums());
  const auto products = ReorderWidenMulAccumulate(Sums(), BitCast(words, Set(Sums(), pair)),
                                                  Load(words, b), Zero(Sums()), others);
  Totals totals;
  StoreU(RearrangeToOddPlusEven(products, others), Sums(), reinterpret_cast<int32_t*>(&totals));
  return totals;
#endif
}

template <size_t kRows, size_t kVectors>
HWY_INLINE void AddBlock(const FixedRows& a, size_t row, const FixedColumns& b, size_t col,
                         float* out) {
  const size_t size = 2 * a.pair_count;
  const int16_t* const left = &a.values[row * size];
  const int16_t* right[kVectors];
  for (size_t v = 0, at = col; v < kVectors; ++v, at += kSums)
    right[v] = &b.values[at / kTileCols * kTileCols * size + 2 * (at % kTileCols)];
  Totals sums[kRows * kVectors] = {};
  size_t i = 0;
  do {
#pragma GCC unroll 24
    for (size_t s = 0; s < kRows * kVectors; ++s)
      sums[s] += PairProducts(left + s / kVectors * size + i, right[s % kVectors] + i * kTileCols);
  } while ((i += 2) < size);

  const hn::RebindToFloat<Sums> d;
#pragma GCC unroll 24
  for (size_t s = 0; s < kRows * kVectors; ++s) {
    const size_t r = row + s / kVectors;
    const size_t c = col + s % kVectors * kSums;
    const Totals totals = sums[s];
    const auto product = Mul(ConvertTo(d, LoadU(Sums(), reinterpret_cast<const int32_t*>(&totals))),
                             Mul(Set(d, a.units[r]), LoadU(d, &b.units[c])));
    float* const to = out + r * b.count + c;
    if (s % kVectors + 1 < kVectors || c + kSums <= b.count) {
      StoreU(Add(LoadU(d, to), product), d, to);
    } else {
      float last[kSums];
      StoreU(product, d, last);
      std::transform(to, to + (b.count - c), last, to, std::plus());
    }
  }
}

// Both take the largest blocks that fit, and then smaller ones for the rest.
template <size_t kRows, size_t kVectors>
void AddRowsFrom(const FixedRows& a, size_t row, const FixedColumns& b, size_t col, float* out) {
  for (; row + kRows <= a.units.size(); row += kRows)
    AddBlock<kRows, kVectors>(a, row, b, col, out);
  if constexpr (kRows > 1) AddRowsFrom<kRows / 2, kVectors>(a, row, b, col, out);
}

template <size_t kVectors>
void AddColumnsFrom(const FixedRows& a, const FixedColumns& b, size_t col, float* out) {
  for (; col + (kVectors - 1) * kSums < b.count; col += kVectors * kSums)
    AddRowsFrom<kBlockRows, kVectors>(a, 0, b, col, out);
  if constexpr (kVectors > 1) AddColumnsFrom<kVectors - 1>(a, b, col, out);
}

void AddFixedProduct(const FixedRows& a, const FixedColumns& b, float* out) {
  AddColumnsFrom<kBlockVectors>(a, b, 0, out);
}

}  // namespace akin::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace akin {

HWY_EXPORT(FixRows);
HWY_EXPORT(AddFixedProduct);

void FixedRows::Assign(MatrixView rows) {
  pair_count = (rows.cols + 1) / 2;
  values.resize(std::max(values.size(), 2 * pair_count * rows.rows));
  units.resize(rows.rows);
  HWY_DYNAMIC_DISPATCH(FixRows)(rows, *this);
}

FixedColumns::FixedColumns(MatrixView transposed) : count(transposed.rows) {
  units.resize((count + kTileCols - 1) / kTileCols * kTileCols);
  values.resize(units.size() * ((transposed.cols + 1) / 2 * 2));
  FixedRows tile;
  for (size_t first = 0; first < count; first += kTileCols) {
    tile.Assign(transposed.Rows(first, std::min(first + kTileCols, count)));
    std::ranges::copy(tile.units, &units[first]);
    const size_t size = 2 * tile.pair_count;
    int16_t* const to = &values[first * size];
    for (size_t col = 0; col < tile.units.size(); ++col) {
      const int16_t* const from = &tile.values[col * size];
      for (size_t i = 0; i < size; i += 2)
        std::memcpy(to + i * kTileCols + 2 * col, from + i, 2 * sizeof(int16_t));
    }
  }
}

void AddProduct(const FixedRows& a, const FixedColumns& b, std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(AddFixedProduct)(a, b, out.data());
}

}  // namespace akin
#endif
