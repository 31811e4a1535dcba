#include "models/math/byte_distances.h"

#include <algorithm>
#include <cstdlib>

#include "models/math/aligned.h"
#include "models/math/highway_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/math/byte_distances.cc"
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

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

void SquaredL2Lanes(ByteRows queries, ByteRows rows, uint32_t* out, size_t stride) {
  for (size_t r = 0; r < rows.count; ++r) {
    const uint8_t* y = rows.row(r).data();
    for (size_t q = 0; q < queries.count; ++q) {
      const uint8_t* x = queries.row(q).data();
      int sum = 0;
      for (size_t i = 0; i < rows.row_bytes; ++i) {
        const auto gap = static_cast<int16_t>(x[i] - y[i]);
        sum += gap * gap;
      }
      out[q * stride + r] = sum;
    }
  }
}

#else

using Words = hn::CappedTag<int16_t, kByteRowMultiple>;
using Sums = hn::Repartition<int32_t, Words>;
constexpr size_t kWords = hn::MaxLanes(Words());
// A tile's sums, and what it loads, fit the sixteen registers of AVX2.
constexpr size_t kTileRows = 4;
constexpr size_t kTileQueries = 2;

HWY_INLINE hn::Vec<Words> LoadWidened(const uint8_t* bytes) {
  return PromoteTo(Words(), LoadU(hn::Rebind<uint8_t, Words>(), bytes));
}

// Adds the products of `a` and `b` to the lanes of `sums`, in any order.
HWY_INLINE hn::Vec<Sums> AddProducts(hn::Vec<Words> a, hn::Vec<Words> b, hn::Vec<Sums> sums) {
  auto others = Zero(Sums());
  sums = ReorderWidenMulAccumulate(Sums(), a, b, sums, others);
  return Add(sums, others);
}

// The totals of four vectors, which share most of the shuffling.
HWY_INLINE void StoreTotals(const hn::Vec<Sums>* sums, uint32_t* totals) {
  const Sums d;
  const hn::Repartition<int64_t, Sums> pairs;
  const auto ab = BitCast(
      pairs, Add(InterleaveLower(d, sums[0], sums[1]), InterleaveUpper(d, sums[0], sums[1])));
  const auto cd = BitCast(
      pairs, Add(InterleaveLower(d, sums[2], sums[3]), InterleaveUpper(d, sums[2], sums[3])));
  HWY_ALIGN int32_t lanes[hn::MaxLanes(d)];
  Store(Add(BitCast(d, InterleaveLower(pairs, ab, cd)), BitCast(d, InterleaveUpper(pairs, ab, cd))),
        d, lanes);
  const hn::Full128<int32_t> four;
  auto total = Load(four, lanes);
  for (size_t block = 4; block < hn::MaxLanes(d); block += 4)
    total = Add(total, Load(four, lanes + block));
  StoreU(BitCast(hn::Full128<uint32_t>(), total), hn::Full128<uint32_t>(), totals);
}

// For one query, straight from the bytes. Past the last row, that one stands in.
void SquaredL2OfOne(const uint8_t* query, ByteRows rows, uint32_t* out) {
  for (size_t first = 0; first < rows.count; first += kTileRows) {
    const uint8_t* y[kTileRows];
    hn::Vec<Sums> sums[kTileRows];
    for (size_t r = 0; r < kTileRows; ++r) {
      y[r] = rows.row(std::min(first + r, rows.count - 1)).data();
      sums[r] = Zero(Sums());
    }
    const uint8_t* ahead = y[0] + kPrefetchBytes;
    for (size_t i = 0; i < rows.row_bytes; i += kWords) {
      for (size_t line = 0; line < kTileRows * kWords; line += 64)
        __builtin_prefetch(ahead + kTileRows * i + line);
      const auto x = LoadWidened(query + i);
      for (size_t r = 0; r < kTileRows; ++r) {
        const auto gap = Sub(x, LoadWidened(y[r] + i));
        sums[r] = AddProducts(gap, gap, sums[r]);
      }
    }
    uint32_t last[kTileRows];
    const bool is_whole = first + kTileRows <= rows.count;
    StoreTotals(sums, is_whole ? out + first : last);
    if (!is_whole) std::copy_n(last, rows.count - first, out + first);
  }
}

// Returns the sum of the squares.
HWY_INLINE uint32_t Widen(std::span<const uint8_t> bytes, int16_t* words) {
  auto squares = Zero(Sums());
  for (size_t i = 0; i < bytes.size(); i += kWords) {
    const auto x = LoadWidened(&bytes[i]);
    Store(x, Words(), words + i);
    squares = AddProducts(x, x, squares);
  }
  return GetLane(SumOfLanes(Sums(), squares));
}

// As |x|² + |y|² - 2 x·y, with everything widened once, which halves the work of a pair.
void SquaredL2OfPairs(ByteRows queries, ByteRows rows, uint32_t* out, size_t stride) {
  const size_t size = rows.row_bytes;
  AlignedVector<int16_t> words((kTileRows + queries.count) * size);
  int16_t* const x = &words[kTileRows * size];
  int16_t* const y = words.data();
  std::vector<uint32_t> x_squares(queries.count);
  for (size_t q = 0; q < queries.count; ++q) x_squares[q] = Widen(queries.row(q), x + q * size);
  for (size_t first = 0; first < rows.count; first += kTileRows) {
    PrefetchAhead(rows, first, kTileRows);
    const size_t count = std::min(kTileRows, rows.count - first);
    uint32_t y_squares[kTileRows] = {};
    for (size_t r = 0; r < count; ++r) y_squares[r] = Widen(rows.row(first + r), y + r * size);
    for (size_t q = 0; q < queries.count; q += kTileQueries) {
      hn::Vec<Sums> sums[kTileQueries * kTileRows];
      for (auto& sum : sums) sum = Zero(Sums());
      for (size_t i = 0; i < size; i += kWords) {
        for (size_t r = 0; r < kTileRows; ++r) {
          const auto row = Load(Words(), y + r * size + i);
          for (size_t t = 0; t < kTileQueries; ++t) {
            sums[t * kTileRows + r] =
                AddProducts(Load(Words(), x + (q + t) * size + i), row, sums[t * kTileRows + r]);
          }
        }
      }
#pragma GCC unroll 2
      for (size_t t = 0; t < kTileQueries; ++t) {
        uint32_t totals[kTileRows];
        StoreTotals(&sums[t * kTileRows], totals);
        for (size_t r = 0; r < kTileRows; ++r)
          totals[r] = x_squares[q + t] + y_squares[r] - 2 * totals[r];
        uint32_t* to = out + (q + t) * stride + first;
        count == kTileRows ? std::copy_n(totals, kTileRows, to) : std::copy_n(totals, count, to);
      }
    }
  }
}

void SquaredL2Lanes(ByteRows queries, ByteRows rows, uint32_t* out, size_t stride) {
  const size_t paired = rows.count < kTileRows ? 0 : queries.count / kTileQueries * kTileQueries;
  if (paired > 0) SquaredL2OfPairs(queries.Rows(0, paired), rows, out, stride);
  for (size_t q = paired; q < queries.count; ++q)
    SquaredL2OfOne(queries.row(q).data(), rows, out + q * stride);
}

#endif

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
