#pragma once

#include <string>
#include <vector>

#include "models/embedding/encoder.h"

namespace akin {
namespace v1 {
class EmbeddingModel;
}

// What the parts of a descriptor are made from.
struct SoundSummary {
  // `features` are what an encoder makes of the spectrograms.
  static SoundSummary Of(std::span<const Matrix> spectrograms, const Matrix& features);

  std::vector<float> mean_features;
  std::vector<float> band_statistics;
};

// One way of seeing a track.
struct EmbeddingPart {
  std::string name;
  Network projection;
  // Whether it gives logits, which stand for the square roots of their probabilities.
  bool gives_logits = false;
  std::vector<float> centre;
  // Of the cosine between two descriptors. The shares of a model sum to 1.
  float share = 0;
  // In place of the features.
  bool takes_bands = false;

  // Before the centre is taken off.
  std::vector<float> Project(const SoundSummary& sound) const;
};

// From an encoder's features to the default descriptor.
struct Embedding {
  std::vector<EmbeddingPart> parts;

  static absl::StatusOr<Embedding> FromProto(const v1::EmbeddingModel& proto,
                                             const Encoder& encoder);
  void ToProto(v1::EmbeddingModel& proto) const;

  size_t dimensions() const;
  // A unit vector: each part centred, scaled to the square root of its share, and all joined.
  std::vector<float> Describe(const SoundSummary& sound) const;
};

}  // namespace akin
