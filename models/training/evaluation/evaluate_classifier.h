#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "models/training/evaluation/heard_files.h"
#include "models/training/evaluation/statistics.h"

namespace akin {

struct FileVerdict {
  std::filesystem::path path;
  // Those that its label allows. Without any, the right answer is to be unsure.
  std::vector<std::string> genres;
  GenrePrediction prediction;

  const GenreGuess& best() const { return prediction.genres.front(); }
  bool IsRight() const;
};

// Of some verdicts.
struct VerdictCounts {
  size_t files = 0;
  size_t right = 0;
  size_t sure = 0;
  size_t sure_and_right = 0;

  void Add(const FileVerdict& verdict);
};

struct ClassifierReport {
  // Sorted by path.
  std::vector<FileVerdict> verdicts;
  // These four are of the files that have a genre.
  VerdictCounts labelled;
  std::map<std::string, VerdictCounts> by_answer;
  Estimate accuracy;
  double calibration_error = 0;
  VerdictCounts without_genre;
  FamiliarCounts familiar_files;
};

// Scores whichever of `models` predicts genres, as a server would answer.
absl::StatusOr<ClassifierReport> EvaluateClassifier(std::vector<Label> files,
                                                    const ModelFiles& models, ThreadPool& pool);

}  // namespace akin
