#pragma once

#include "storage/search/descriptor_index.h"

namespace akin {

// What ranking needs to know of the tracks that the scan has found.
struct TrackLookup {
  // An empty one leaves the track out.
  std::function<absl::StatusOr<std::vector<float>>(TrackId)> descriptor;
  // Whether one of the best may stay, for what is too slow to ask of them all.
  std::function<absl::StatusOr<bool>(TrackId)> confirm = [](TrackId /*id*/) { return true; };
  // Is told of them all first.
  std::function<absl::Status(std::span<const TrackId>)> prepare = [](auto /*ids*/) {
    return absl::OkStatus();
  };
};

// The one ranking of neighbours, for the server and the evaluator alike: best first, and fewer than
// asked for only when no more are accepted. It scans the codes, and then scores the best again from
// their descriptors, since in a large library rounding to bytes changes their order.
absl::StatusOr<std::vector<Match>> RankNeighbours(const DescriptorIndex& index,
                                                  const SearchRequest& request,
                                                  const TrackLookup& lookup);

}  // namespace akin
