#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "models/genre/classifier.h"
#include "models/training/genre/sampler.h"
#include "models/training/genre/settings.h"

namespace akin {

// By the name of the stage.
using LearningCurves = std::map<std::string, LearningCurve>;

// What one run of the genre trainer works with. All must outlive it.
struct GenreWorkshop {
  const GenreData& data;
  const GenreSettings& settings;
  ThreadPool& pool;
  // For checkpoints; empty for none.
  std::filesystem::path folder;
  // Gets the latest curve of each stage, unless it is null.
  LearningCurves* curves = nullptr;
};

// The stages of the pipeline on one set of items. No other labelled item reaches any of them, the
// scaling of features included.
class GenreStages {
 public:
  // `name` goes before each progress bar's label.
  GenreStages(const GenreWorkshop& workshop, const Items& items, std::string name);

  const Standardiser& frame_scaling() const { return frame_scaling_; }
  LabelledRows ScaledFrames(size_t count, Random& random) const;

  // A network of sigmoid layers on stacked frames: the labeller, or one of the paper's baselines.
  absl::StatusOr<Network> TrainFrameNetwork(size_t hidden_layers, double item_share) const;

  // Every stage in turn, leaving the evidence weights unset.
  absl::StatusOr<GenreClassifier> TrainClassifier() const;

  // On the features of `classifier`'s extractor.
  absl::StatusOr<Network> TrainFrameClassifier(const GenreClassifier& classifier,
                                               FrameClassifier kind) const;

 private:
  using DrawRows = std::function<LabelledRows(size_t count, Random& random)>;

  absl::StatusOr<DrawRows> PseudoLabel() const;
  absl::StatusOr<Network> TrainExtractor() const;
  absl::StatusOr<Network> TrainTrackClassifier(const Standardiser& scaling) const;

  FitSettings FitFor(double examples) const;
  // Trains `hidden` layers and an output layer by cross-entropy.
  absl::StatusOr<Network> Learn(const std::string& stage, std::vector<LayerShape> hidden,
                                FitSettings fit, const DrawRows& draw, float mixing = 0) const;

  const GenreWorkshop& workshop_;
  const GenreSettings& settings_;
  const Items items_;
  const std::string name_;
  const Sampler sampler_;
  Standardiser frame_scaling_;
  // Stands for the data, the items and the settings.
  std::string digest_;
};

}  // namespace akin
