#pragma once

#include "storage/search/descriptor_index.h"

namespace akin {

// The descriptor of a track that the scan has found. An empty one leaves the track out.
using FetchDescriptor = std::function<absl::StatusOr<std::vector<float>>(TrackId)>;

// Whether one of the best may stay, for what is too slow to ask of every track that is found.
using ConfirmTrack = std::function<absl::StatusOr<bool>(TrackId)>;

// The one ranking of neighbours, for the server and the evaluator alike: best first, and fewer than
// asked for only when no more are accepted. It scans the codes, and then scores the best again from
// their descriptors, since in a large library rounding to bytes changes their order.
absl::StatusOr<std::vector<Match>> RankNeighbours(
    const DescriptorIndex& index, const SearchRequest& request, const FetchDescriptor& fetch,
    const ConfirmTrack& confirm = [](TrackId /*id*/) { return true; });

}  // namespace akin
