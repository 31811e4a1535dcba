#pragma once

#include <string>
#include <vector>

#include "common/parallel.h"
#include "models/analysis/analyser.h"
#include "models/training/evaluation/neighbour_scores.h"

namespace akin {

struct NeighbourProtocol {
  // Leaves the query's own artist out of its neighbours. Its own recording is always left out.
  bool artist_filter = true;
  Split queries = Split::kNone;
};

struct NeighbourReport {
  std::vector<std::string> genres;
  size_t file_count = 0;
  // The baselines first, then each of the analyser's descriptors.
  std::vector<std::pair<std::string, NeighbourScores>> systems;
};

// Leave-one-out search over the dataset, in memory that grows only with the number of files. A file
// that cannot be heard is named and left out.
absl::StatusOr<NeighbourReport> EvaluateNeighbours(Dataset dataset, const Analyser& analyser,
                                                   const NeighbourProtocol& protocol,
                                                   ThreadPool& pool);

}  // namespace akin
