#include "tests/benchmarks/true_neighbours.h"

#include <numeric>
#include <set>

#include "common/parallel.h"
#include "models/math/kernels.h"
#include "tests/benchmarks/large_library.h"

namespace akin {
namespace {

constexpr size_t kSeedCount = 200;
constexpr size_t kRowsAtOnce = 1000;

// Rows of `a` x rows of `b`, in the units of the codes' distances.
Matrix Distances(MatrixView a, MatrixView b, const DescriptorSpace& space) {
  Matrix distances = Multiply(Plain(a), Transposed(b));
  std::vector<float> half_squares(b.rows);
  for (size_t c = 0; c < b.rows; ++c) half_squares[c] = Dot(b.row(c), b.row(c)) / 2;
  for (size_t r = 0; r < a.rows; ++r) {
    const float own = Dot(a.row(r), a.row(r)) / 2;
    for (size_t c = 0; c < b.rows; ++c) distances(r, c) = own + half_squares[c] - distances(r, c);
  }
  Scale(1 / space.unit(), distances.values());
  return distances;
}

}  // namespace

double RecallOf(const Search& search, const Search& truth, size_t track_count) {
  size_t wanted = 0;
  size_t hits = 0;
  for (size_t q = 0; q < kSeedCount; ++q) {
    const TrackId seed = 1 + Random(q, 99).Below(track_count);
    const std::vector<TrackId> best = truth(seed);
    wanted += best.size();
    for (const TrackId id : search(seed)) hits += std::ranges::count(best, id);
  }
  return static_cast<double>(hits) / wanted;
}

RowIndex::RowIndex(const DescriptorSpace& space, const Matrix& descriptors, size_t max_exact_tracks,
                   const std::string& path)
    : descriptors_(descriptors) {
  const DescriptorIndex empty(space, max_exact_tracks);
  const auto feed = [&](const auto& take) {
    IndexEntry entry;
    for (size_t row = 0; row < descriptors.rows(); ++row) {
      const Code code = space.Encode(descriptors.row(row));
      entry.facets.id = static_cast<TrackId>(row + 1);
      entry.facets.recording = MadeUpRecording(entry.facets.id);
      entry.content.assign(code.begin(), code.end());
      take(entry);
    }
    return absl::OkStatus();
  };
  IndexFileWriter writer(path);
  Must(empty.Save(feed, NeverCancelled, writer));
  IndexFile file = Must(std::move(writer).Finish({}));
  index_ = empty.Open(file);
}

Search RowIndex::Among(const Passes& passes) const {
  return [this, passes](TrackId seed) {
    const auto fetch = [&](TrackId id) {
      return std::vector(descriptors_.row(id - 1).begin(), descriptors_.row(id - 1).end());
    };
    TrackLookup lookup{fetch};
    lookup.prepare = [&](std::span<const TrackId> ids) {
      for (const TrackId id : ids) Prefetch(descriptors_.row(id - 1));
      return absl::OkStatus();
    };
    const SearchRequest request{
        {{fetch(seed), MadeUpRecording(seed)}}, {}, 10, [&](const Facets& track) {
          return track.id != seed && passes(track.id);
        }};
    std::vector<TrackId> ids;
    for (const Match& match :
         Must(RankNeighbours(static_cast<const DescriptorIndex&>(*index_), request, lookup)))
      ids.push_back(match.track.id);
    return ids;
  };
}

Search SearchInFloats(const DescriptorSpace& space, const Matrix& descriptors) {
  std::vector<size_t> rows(descriptors.rows());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::sort(rows, {}, [](size_t row) { return MadeUpRecording(row + 1); });
  const std::set<size_t> sampled(rows.begin(),
                                 rows.begin() + std::min(rows.size(), kReferenceSampleSize));
  Matrix sample;
  for (const size_t row : sampled) sample.AppendRow(descriptors.row(row));

  std::vector<DistanceSpread> spreads(rows.size());
  ThreadPool(AvailableCores())
      .ForEach((rows.size() + kRowsAtOnce - 1) / kRowsAtOnce, [&](size_t block) {
        const size_t first = block * kRowsAtOnce;
        const Matrix distances =
            Distances(descriptors.view().Rows(first, std::min(rows.size(), first + kRowsAtOnce)),
                      sample, space);
        for (size_t r = 0; r < distances.rows(); ++r) {
          spreads[first + r] =
              SpreadOf(sample.rows() - sampled.count(first + r), Sum(distances.row(r)),
                       Dot(distances.row(r), distances.row(r)), space.typical_spread());
        }
      });
  return [&space, &descriptors, spreads = std::move(spreads)](TrackId seed) {
    std::vector<std::pair<float, TrackId>> ranking(spreads.size());
    for (size_t row = 0; row < ranking.size(); ++row) {
      const float distance = space.ExactDistance(descriptors.row(seed - 1), descriptors.row(row));
      ranking[row] = {space.Score(distance, spreads[seed - 1], spreads[row]), row + 1};
    }
    ranking[seed - 1].first = INFINITY;
    std::ranges::partial_sort(ranking, ranking.begin() + 10);
    std::vector<TrackId> ids;
    for (const auto& [score, id] : std::span(ranking).first(10)) ids.push_back(id);
    return ids;
  };
}

}  // namespace akin
