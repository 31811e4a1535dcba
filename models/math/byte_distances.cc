#include "models/math/byte_distances.h"

#include <cstdlib>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/math/byte_distances.cc"
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3_DL)
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace akin::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// The processor's own prefetching stops at the end of every 4 KiB page.
constexpr size_t kPrefetchBytes = 4096;

HWY_INLINE void PrefetchAhead(ByteRows rows, size_t row, size_t count) {
  const size_t begin = row * rows.row_bytes + kPrefetchBytes;
  const size_t end = HWY_MIN(begin + count * rows.row_bytes, rows.count * rows.row_bytes);
  for (size_t at = begin; at < end; at += 64) __builtin_prefetch(rows.data + at);
}

// The compiler turns this very loop into sums of absolute differences, which Highway lacks.
void L1Lanes(ByteRows queries, ByteRows rows, uint32_t* out, size_t stride) {
  for (size_t r = 0; r < rows.count; ++r) {
    PrefetchAhead(rows, r, 1);
    const uint8_t* y = rows.row(r).data();
    for (size_t q = 0; q < queries.count; ++q) {
      const uint8_t* x = queries.row(q).data();
      int sum = 0;
      for (size_t i = 0; i < rows.row_bytes; ++i) sum += std::abs(x[i] - y[i]);
      out[q * stride + r] = sum;
    }
  }
}

// Each widened load serves a whole side of the tile.
template <size_t kQueries, size_t kRows>
HWY_INLINE void SquaredL2Tile(const uint8_t* queries, const uint8_t* rows, size_t row_bytes,
                              uint32_t* out, size_t stride) {
#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
  for (size_t pair = 0; pair < kQueries * kRows; ++pair) {
    const uint8_t* x = queries + pair / kRows * row_bytes;
    const uint8_t* y = rows + pair % kRows * row_bytes;
    int sum = 0;
    for (size_t i = 0; i < row_bytes; ++i) sum += (x[i] - y[i]) * (x[i] - y[i]);
    out[pair / kRows * stride + pair % kRows] = sum;
  }
#else
  const hn::CappedTag<int16_t, kByteRowMultiple> words;
  const hn::Rebind<uint8_t, decltype(words)> bytes;
  const hn::Repartition<int32_t, decltype(words)> wide;
  hn::Vec<decltype(wide)> sums[kQueries * kRows];
  hn::Vec<decltype(wide)> odd_sums[kQueries * kRows];
  for (size_t pair = 0; pair < kQueries * kRows; ++pair) sums[pair] = odd_sums[pair] = Zero(wide);
  for (size_t i = 0; i < row_bytes; i += Lanes(words)) {
    hn::Vec<decltype(words)> y[kRows];
    for (size_t r = 0; r < kRows; ++r)
      y[r] = PromoteTo(words, LoadU(bytes, rows + r * row_bytes + i));
    for (size_t q = 0; q < kQueries; ++q) {
      const auto x = PromoteTo(words, LoadU(bytes, queries + q * row_bytes + i));
      for (size_t r = 0; r < kRows; ++r) {
        const auto gap = Sub(x, y[r]);
        const size_t pair = q * kRows + r;
        sums[pair] = ReorderWidenMulAccumulate(wide, gap, gap, sums[pair], odd_sums[pair]);
      }
    }
  }
#pragma GCC unroll 16
  for (size_t pair = 0; pair < kQueries * kRows; ++pair) {
    out[pair / kRows * stride + pair % kRows] =
        GetLane(SumOfLanes(wide, Add(sums[pair], odd_sums[pair])));
  }
#endif
}

template <size_t kQueries>
HWY_INLINE void SquaredL2Band(const uint8_t* queries, ByteRows rows, bool is_first, uint32_t* out,
                              size_t stride) {
  constexpr size_t kRows = HWY_TARGET == HWY_AVX3 || kQueries == 1 ? 4 : 2;
  size_t r = 0;
  for (; r + kRows <= rows.count; r += kRows) {
    if (is_first) PrefetchAhead(rows, r, kRows);
    SquaredL2Tile<kQueries, kRows>(queries, rows.row(r).data(), rows.row_bytes, out + r, stride);
  }
  for (; r < rows.count; ++r) {
    SquaredL2Tile<kQueries, 1>(queries, rows.row(r).data(), rows.row_bytes, out + r, stride);
  }
}

void SquaredL2Lanes(ByteRows queries, ByteRows rows, uint32_t* out, size_t stride) {
  size_t q = 0;
  for (; q + 4 <= queries.count; q += 4) {
    SquaredL2Band<4>(queries.row(q).data(), rows, q == 0, out + q * stride, stride);
  }
  for (; q < queries.count; ++q) {
    SquaredL2Band<1>(queries.row(q).data(), rows, q == 0, out + q * stride, stride);
  }
}

}  // namespace akin::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace akin {

HWY_EXPORT(L1Lanes);
HWY_EXPORT(SquaredL2Lanes);

void DistancesL1(ByteRows queries, ByteRows rows, uint32_t* out, size_t stride) {
  HWY_DYNAMIC_DISPATCH(L1Lanes)(queries, rows, out, stride);
}

void DistancesSquaredL2(ByteRows queries, ByteRows rows, uint32_t* out, size_t stride) {
  HWY_DYNAMIC_DISPATCH(SquaredL2Lanes)(queries, rows, out, stride);
}

}  // namespace akin
#endif
