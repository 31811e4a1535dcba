#pragma once

#include <string>

#include "models/training/neural/fit.h"

namespace akin {

enum class FrameClassifier { kSvm, kAnn };

// How the genre pipeline learns. The defaults validated best among those that take minutes.
struct GenreSettings {
  // The labelling ANN, and the ANN classifier of bottleneck features: one sigmoid layer.
  size_t ann_units = 1024;
  double labeller_epochs = 2;
  // Of the labelled files, that the labeller learns from.
  double labeller_share = 1;

  // The bottleneck DNN is i-h-h-b-h-o.
  size_t hidden_units = 256;
  size_t bottleneck_units = 100;
  Activation hidden_activation = Activation::kRelu;
  Activation bottleneck_activation = Activation::kLinear;
  double epochs = 4;
  // Of each batch, that is pseudo-labelled. An epoch is one pass over the labelled frames, or over
  // the unlabelled ones when this is 1.
  double unlabelled_share = 0.125;

  FrameClassifier classifier = FrameClassifier::kSvm;
  double classifier_epochs = 1;
  // Adds a classifier of whole-track statistics, and pools scores instead of counting votes.
  bool combined = true;

  Optimiser optimiser = Optimiser::kAdam;
  float learning_rate = 1e-3F;
  float input_dropout = 0.2F;
  float hidden_dropout = 0;
  // Of the frames drawn, that come from degraded copies.
  double varied_share = 0.6;
  bool balanced = true;
  uint64_t seed = 1;

  // Section 4 of the bottleneck paper.
  static GenreSettings Paper();

  std::string ToString() const;
};

}  // namespace akin
