#include "storage/search/centres.h"

#include <algorithm>
#include <cmath>

#include "models/math/kernels.h"
#include "models/math/random.h"
#include "storage/search/lowest_first.h"

namespace akin {
namespace {

constexpr int kFittingRounds = 8;
constexpr size_t kRowsPerTask = 256;
constexpr size_t kMostCentresInOneGroup = 512;
constexpr size_t kGroupsLookedInto = 10;

AKIN_VECTOR_LOOPS uint32_t Least(std::span<const uint32_t> distances) {
  uint32_t least = UINT32_MAX;
  for (const uint32_t distance : distances) least = distance < least ? distance : least;
  return least;
}

}  // namespace

CentreFinder::CentreFinder(const DescriptorSpace& space, ByteRows centres, ThreadPool& pool)
    : space_(space), middles_(centres.row_bytes), groups_(1) {
  std::vector<uint32_t> homes(centres.count);
  if (centres.count > kMostCentresInOneGroup) {
    groups_.resize(static_cast<size_t>(2 * std::sqrt(centres.count)));
    middles_ = FitCentres(space, centres, groups_.size(), pool, NeverCancelled);
    CentreFinder(space, space.RowsOf(middles_), pool).Find(centres, homes);
  }
  for (uint32_t number = 0; number < centres.count; ++number) {
    Group& group = groups_[homes[number]];
    group.codes.insert(group.codes.end(), centres.row(number).begin(), centres.row(number).end());
    group.numbers.push_back(number);
  }
}

void CentreFinder::Find(ByteRows rows, std::span<uint32_t> nearest) const {
  std::vector<uint32_t> to_groups(rows.count * groups_.size());
  space_.CodeDistances(rows, space_.RowsOf(middles_), to_groups.data(), groups_.size());
  std::vector<uint32_t> distances;
  for (size_t row = 0; row < rows.count; ++row) {
    const auto first = to_groups.begin() + static_cast<ptrdiff_t>(row * groups_.size());
    std::vector<float> scores(first, first + std::ssize(groups_));
    LowestFirst waiting(scores);
    uint32_t least = UINT32_MAX;
    for (size_t looks = 0; looks < kGroupsLookedInto && waiting.lowest() < INFINITY;) {
      const Group& group = groups_[waiting.Take()];
      if (group.numbers.empty()) continue;
      ++looks;
      distances.resize(group.numbers.size());
      space_.CodeDistances(rows.Rows(row, row + 1), space_.RowsOf(group.codes), distances.data(),
                           0);
      const uint32_t distance = Least(distances);
      if (distance >= least) continue;
      least = distance;
      nearest[row] = group.numbers[std::ranges::find(distances, least) - distances.begin()];
    }
  }
}

std::vector<uint8_t> FitCentres(const DescriptorSpace& space, ByteRows examples, size_t count,
                                ThreadPool& pool, const IsCancelled& is_cancelled) {
  const size_t width = examples.row_bytes;
  std::vector<uint8_t> centres(examples.data, examples.data + count * width);
  std::vector<uint32_t> nearest(examples.count);
  Random random(1);
  for (int round = 0; round < kFittingRounds && !is_cancelled(); ++round) {
    const CentreFinder finder(space, space.RowsOf(centres), pool);
    pool.ForEach((examples.count + kRowsPerTask - 1) / kRowsPerTask, [&](size_t task) {
      const size_t first = task * kRowsPerTask;
      const ByteRows rows = examples.Rows(first, std::min(first + kRowsPerTask, examples.count));
      finder.Find(rows, std::span(nearest).subspan(first));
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
