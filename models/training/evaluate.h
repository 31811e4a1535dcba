#pragma once

#include <filesystem>

#include "models/training/evaluation/evaluate_genre.h"
#include "models/training/evaluation/evaluate_neighbours.h"

namespace akin {

struct EvaluationJob {
  std::vector<std::filesystem::path> labels;
  // Empty for the shipped ones.
  std::filesystem::path models;
  // Arrays for ReadOutsideVectors, each a system.
  std::vector<std::filesystem::path> vectors;
  NeighbourProtocol neighbours;
  GenreEvaluation genre;
  GenreDataOptions data;
  GenreSettings settings;
  bool json = false;
  // An HTML file to write as well; empty for none.
  std::filesystem::path report;
  // A CSV file for the answer on each file; empty for none.
  std::filesystem::path predictions;
  int threads = AvailableCores();
};

// All print their scores on standard output.
absl::Status ScoreSimilarity(const EvaluationJob& job);
absl::Status ScoreClassifier(const EvaluationJob& job);
absl::Status ScoreGenre(EvaluationJob job);

}  // namespace akin
