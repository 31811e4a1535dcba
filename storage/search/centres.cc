#include "storage/search/centres.h"

#include <algorithm>

#include "models/math/kernels.h"
#include "models/math/random.h"

namespace akin {
namespace {

constexpr int kFittingRounds = 8;
constexpr size_t kRowsPerTask = 256;
constexpr size_t kCentresAtOnce = 32;

AKIN_VECTOR_LOOPS void KeepNearer(const uint32_t* distances, uint32_t centre,
                                  std::span<uint32_t> least, uint32_t* __restrict nearest) {
#pragma omp simd
  for (size_t row = 0; row < least.size(); ++row) {
    nearest[row] = distances[row] < least[row] ? centre : nearest[row];
    least[row] = std::min(least[row], distances[row]);
  }
}

}  // namespace

void FindNearestCentres(const DescriptorSpace& space, ByteRows centres, ByteRows rows,
                        std::span<uint32_t> nearest) {
  std::vector<uint32_t> least(rows.count, UINT32_MAX);
  std::vector<uint32_t> distances(kCentresAtOnce * rows.count);
  for (size_t first = 0; first < centres.count; first += kCentresAtOnce) {
    const ByteRows some = centres.Rows(first, std::min(first + kCentresAtOnce, centres.count));
    space.CodeDistances(some, rows, distances.data(), rows.count);
    for (size_t c = 0; c < some.count; ++c)
      KeepNearer(&distances[c * rows.count], first + c, least, nearest.data());
  }
}

std::vector<uint8_t> FitCentres(const DescriptorSpace& space, ByteRows examples, size_t count,
                                ThreadPool& pool, const IsCancelled& is_cancelled) {
  const size_t width = examples.row_bytes;
  std::vector<uint8_t> centres(examples.data, examples.data + count * width);
  std::vector<uint32_t> nearest(examples.count);
  Random random(1);
  for (int round = 0; round < kFittingRounds && !is_cancelled(); ++round) {
    pool.ForEach((examples.count + kRowsPerTask - 1) / kRowsPerTask, [&](size_t task) {
      const size_t first = task * kRowsPerTask;
      const ByteRows rows = examples.Rows(first, std::min(first + kRowsPerTask, examples.count));
      FindNearestCentres(space, {centres.data(), count, width}, rows,
                         std::span(nearest).subspan(first));
    });
    std::vector<uint32_t> sums(centres.size());
    std::vector<uint32_t> sizes(count);
    for (size_t row = 0; row < examples.count; ++row) {
      const std::span<uint32_t> sum(&sums[nearest[row] * width], width);
      std::ranges::transform(sum, examples.row(row), sum.begin(), std::plus());
      ++sizes[nearest[row]];
    }
    for (size_t c = 0; c < count; ++c) {
      // One that has lost its rows starts again elsewhere.
      const CodeView other = examples.row(random.Below(examples.count));
      for (size_t d = 0; d < width; ++d)
        centres[c * width + d] =
            sizes[c] == 0 ? other[d] : (sums[c * width + d] + sizes[c] / 2) / sizes[c];
    }
  }
  return centres;
}

}  // namespace akin
