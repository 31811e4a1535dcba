#pragma once

#include <string>
#include <vector>

#include "models/training/evaluation/heard_files.h"
#include "models/training/evaluation/neighbour_scores.h"
#include "models/training/files/outside_vectors.h"

namespace akin {

struct NeighbourProtocol {
  // Leaves the query's own artist out of its neighbours. Its own recording is always left out.
  bool artist_filter = true;
  Split queries = Split::kNone;
};

// Another program's embedding. A file is the mean of its vectors, compared by cosine.
struct OutsideSystem {
  std::string name;
  OutsideVectors vectors;
};

struct NeighbourReport {
  std::vector<std::string> genres;
  size_t file_count = 0;
  // The baselines first, then the outside systems, and then the models.
  std::vector<std::pair<std::string, NeighbourScores>> systems;
  FamiliarCounts familiar_queries;
};

// Leave-one-out search over the dataset, in memory that grows only with the number of files. A file
// that cannot be heard is named and left out.
absl::StatusOr<NeighbourReport> EvaluateNeighbours(Dataset dataset, const ModelFiles& models,
                                                   const std::vector<OutsideSystem>& outside,
                                                   const NeighbourProtocol& protocol,
                                                   ThreadPool& pool);

}  // namespace akin
