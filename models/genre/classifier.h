#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "models/genre/prediction.h"
#include "models/neural/network.h"

namespace akin {
namespace v1 {
class BottleneckModel;
}

// The paper's context, section 3.2.
inline constexpr size_t kStackedFrames = 3;

// Each row with the two after it, without copying.
inline MatrixView Stacked(const Matrix& frames) {
  return {frames.values().data(), frames.rows() - (kStackedFrames - 1),
          kStackedFrames * frames.cols(), frames.cols()};
}

// What speaks for each class, one row a source of evidence.
enum EvidenceRow : size_t {
  kVoteShares,    // Of the frames.
  kMeanOutputs,   // Of the frame classifier.
  kTrackOutputs,  // Of the classifier of track statistics.
  kEvidenceRows,
};
using EvidenceWeights = std::array<float, kEvidenceRows>;

// The share of rows in which each column is the highest.
std::vector<float> VoteShares(const Matrix& outputs);

// The class probabilities: the softmax of the weighted sum of the rows.
std::vector<float> Combine(const Matrix& evidence, const EvidenceWeights& weights);

// From scattering frames and track statistics to a bottleneck descriptor and a genre. The classes
// are the genres and then, where the networks have one more output, "not music".
struct GenreClassifier {
  std::vector<std::string> genres;
  Standardiser frame_scaling;
  // The bottleneck DNN up to and including its narrow layer.
  Network extractor;
  Standardiser feature_scaling;
  Network frame_classifier;
  Standardiser statistics_scaling;
  std::optional<Network> track_classifier;
  EvidenceWeights weights{};

  static absl::StatusOr<GenreClassifier> FromProto(const v1::BottleneckModel& proto,
                                                   size_t path_count, size_t statistics_count);
  void ToProto(v1::BottleneckModel& proto) const;

  // From log-scattering frames, of which there are at least three, to standardised features.
  Matrix Features(Matrix frames) const;
  Matrix Evidence(const Matrix& features, std::vector<float> statistics) const;
  // Of each genre, with that of "not music" spread evenly.
  std::vector<float> GenreProbabilities(const Matrix& evidence) const;
  GenrePrediction Predict(const Matrix& features, std::vector<float> statistics) const;
};

// The mean of the features, at unit length.
std::vector<float> BottleneckDescriptor(const Matrix& features);

}  // namespace akin
