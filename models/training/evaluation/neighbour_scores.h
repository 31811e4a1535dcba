#pragma once

#include <array>
#include <vector>

#include "models/distance/vote.h"
#include "models/training/corpus/dataset.h"
#include "models/training/evaluation/statistics.h"

namespace akin {

// For each file of a dataset, the numbers of up to kMaxVoters others, nearest first.
using NeighbourLists = std::vector<std::vector<size_t>>;

// Genre as a stand-in for similarity, as in section 3 of the mcRBM paper. Shares run from 0 to 1.
struct NeighbourScores {
  size_t query_count = 0;
  Estimate precision_at_10;
  std::array<double, kMaxVoters> accuracy_by_k{};  // For k = 1, 2, ...
  Confusion confusion;                             // At the largest k.

  // Hubness, from how often each file is among the first ten of all files' lists.
  double occurrence_skewness = 0;
  double largest_hub_share = 0;  // Of the lists, that hold the most frequent file.
  double orphan_share = 0;       // Of the files, that are in no list.
};

// The queries are the files of one split, or all of them for Split::kNone.
NeighbourScores ScoreNeighbours(const Dataset& dataset, const NeighbourLists& lists, Split queries);

}  // namespace akin
