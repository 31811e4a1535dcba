#pragma once

#include <functional>
#include <span>
#include <vector>

#include "common/cancellation.h"
#include "storage/search/index_version.h"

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
};

struct Match {
  Facets track;
  // See hub_correction.h.
  float score = 0;
  // Of the mean distance to the seeds, before hub correction; set by Refine. See
  // DescriptorSpace::Similarity.
  double similarity = 0;
  DistanceSpread spread{};
};

// Lower scores first, and ties in an order that does not depend on the order of adding.
bool IsBetter(const Match& a, const Match& b);

struct SearchResult {
  // Best first.
  std::vector<Match> matches;
  // Of the seeds, and then of those to steer away from.
  std::vector<DistanceSpread> probe_spreads;
  // Of the reference sample.
  std::vector<float> mean_code;
};

// Answers all the requests in one pass over the codes.
std::vector<SearchResult> ScanIndex(const DescriptorSpace& space, const IndexVersion& index,
                                    std::span<const SearchRequest* const> requests);

// Scores a match again from its descriptor. In a large library, neighbours lie so close together
// that rounding to bytes changes their order.
Match Refine(const DescriptorSpace& space, const SearchRequest& request, const SearchResult& result,
             Match match, std::span<const float> descriptor);

}  // namespace akin
