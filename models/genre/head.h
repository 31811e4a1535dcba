#pragma once

#include <string>
#include <vector>

#include "models/genre/prediction.h"
#include "models/neural/network.h"

namespace akin {
namespace v1 {
class GenreModel;
}

// From an encoder's features to genres. The classes are the genres and then "not music".
struct GenreHead {
  std::vector<std::string> genres;
  Network classifier;
  // Multiplies the genres' logits, so that the probabilities hold on music from elsewhere.
  float sharpness = 1;

  static absl::StatusOr<GenreHead> FromProto(const v1::GenreModel& proto, size_t feature_count);
  void ToProto(v1::GenreModel& proto) const;

  // Of the classes, from one row of logits.
  std::vector<float> Probabilities(std::span<const float> logits) const;

  // Both from windows x features. The descriptor holds the square roots of the probabilities.
  GenrePrediction Predict(const Matrix& features) const;
  std::vector<float> Describe(const Matrix& features) const;
};

}  // namespace akin
