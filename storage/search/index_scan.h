#pragma once

#include <functional>
#include <span>
#include <vector>

#include "common/cancellation.h"
#include "storage/search/cells.h"

namespace akin {

// A descriptor to search from, which need not be in the index.
struct Probe {
  std::vector<float> descriptor;
  uint64_t recording = 0;
};

struct SearchRequest {
  // At least one. A track's score is the mean of its scores to these.
  std::vector<Probe> seeds;
  // The score rises by half of how far the lowest score to one of these is below 0.
  std::vector<Probe> unlike;
  size_t count = 10;
  // Asked before a track may take one of the `count` places.
  std::function<bool(const Facets&)> accept;
  // Like `accept`, it may be called on another thread. The answer is then incomplete.
  IsCancelled is_cancelled = NeverCancelled;
  // If set, `accept` refuses all but these: see DescriptorIndex::Select.
  const RowMask* among = nullptr;
};

struct Match {
  Facets track;
  // See hub_correction.h.
  float score = 0;
  // Of the mean distance to the seeds, before hub correction; set by RankNeighbours. See
  // DescriptorSpace::Similarity.
  double similarity = 0;
  DistanceSpread spread{};
};

// Lower scores first, and ties in an order that does not depend on the order of adding.
bool IsBetter(const Match& a, const Match& b);

struct ScanAnswer {
  // Best first.
  std::vector<Match> matches;
  // Of the seeds, and then of those to steer away from.
  std::vector<DistanceSpread> probe_spreads;
  // Of the reference sample.
  std::vector<float> mean_code;
};

// Answers all the requests in one pass over the pages. Each then goes through the cells from the
// nearest outwards, until they have long had nothing better.
std::vector<ScanAnswer> ScanIndex(const DescriptorSpace& space, const IndexVersion& index,
                                  const Cells& cells,
                                  std::span<const SearchRequest* const> requests);

// The scores of some tracks for a whole request. `scores_to` gives those for one of its probes,
// which are numbered through the seeds and then those to steer away from.
template <size_t kTracks, typename ScoresTo>
std::array<float, kTracks> CombineProbes(const SearchRequest& request, const ScoresTo& scores_to) {
  std::array<float, kTracks> total = scores_to(0);
  const size_t seeds = request.seeds.size();
  if (seeds == 1 && request.unlike.empty()) return total;
  std::array<float, kTracks> lowest{};
  for (size_t probe = 1; probe < seeds + request.unlike.size(); ++probe) {
    const std::array<float, kTracks> scores = scores_to(probe);
    if (probe < seeds) {
      for (size_t i = 0; i < kTracks; ++i) total[i] += scores[i];
    } else {
      for (size_t i = 0; i < kTracks; ++i) lowest[i] = std::min(lowest[i], scores[i]);
    }
  }
  for (size_t i = 0; i < kTracks; ++i) total[i] = total[i] / seeds - lowest[i] / 2;
  return total;
}

}  // namespace akin
