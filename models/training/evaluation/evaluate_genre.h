#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/training/evaluation/evaluate_classifier.h"
#include "models/training/evaluation/statistics.h"
#include "models/training/genre/genre_data.h"
#include "models/training/genre/stages.h"

namespace akin {

enum class GenreProtocol {
  // Folds that share no artist and no audio. Rows marked as repeats are left out.
  kArtistFolds,
  // Learns from the `train` and `valid` rows, and tests on the `test` rows.
  kGivenSplit,
  // The paper's: random folds, which share artists and repeated recordings, and so flatter.
  kRandomFolds,
};

struct GenreEvaluation {
  GenreProtocol protocol = GenreProtocol::kArtistFolds;
  size_t fold_count = 10;
  size_t repeat_count = 1;
  // Of each genre's training files, that keep their labels; the others are not used.
  double label_share = 1;
  // Adds the paper's RBF SVM and its DNNs of one to three layers.
  bool baselines = false;
  // Adds the first of those DNNs alone.
  bool shallow_baseline = false;
  // Further widths of the bottleneck to train and score.
  std::vector<size_t> sweep_units;
};

// The two systems that Figure 3 of the bottleneck paper compares.
inline constexpr char kShallowBaselineName[] = "baseline DNN, depth 1";
inline constexpr char kBottleneckSvmName[] = "bottleneck + linear SVM";

struct GenreScores {
  std::string system;
  Estimate accuracy;
  std::vector<double> accuracy_by_fold;
  // For a system whose frames vote, the share that chose the true genre. All systems list the
  // tested tracks in the same order.
  std::vector<double> frame_accuracy_by_track;
  Confusion confusion;
  // Only for a system that gives probabilities.
  std::optional<double> calibration_error;
};

struct WidthScores {
  size_t units = 0;
  Estimate svm;
  Estimate ann;
};

struct GenreReport {
  std::string protocol;
  std::vector<std::string> genres;
  size_t file_count = 0;
  // The last is the model that `akin-train bottleneck` would write.
  std::vector<GenreScores> systems;
  // Of that last system, once for each time that a file was tested.
  std::vector<FileVerdict> verdicts;
  // By rising width.
  std::vector<WidthScores> sweep;
  // Of the first fold.
  LearningCurves curves;
};

// Trains every stage anew in each fold.
absl::StatusOr<GenreReport> EvaluateGenre(const Dataset& dataset, const GenreEvaluation& evaluation,
                                          const GenreDataOptions& options,
                                          const GenreSettings& settings, ThreadPool& pool);

}  // namespace akin
