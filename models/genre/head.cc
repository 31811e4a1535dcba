#include "models/genre/head.h"

#include <cmath>

#include "akin/v1/model.pb.h"
#include "models/math/kernels.h"

namespace akin {

absl::StatusOr<GenreHead> GenreHead::FromProto(const v1::GenreModel& proto, size_t feature_count) {
  GenreHead head{{proto.genres().begin(), proto.genres().end()}, {}, proto.sharpness()};
  AKIN_ASSIGN_OR_RETURN(head.classifier, Network::FromProto(proto.classifier(), feature_count));
  if (head.genres.size() < 2 || head.classifier.output_count() != head.genres.size() + 1) {
    return DataLoss("damaged model: its genres do not match its outputs");
  }
  if (!(head.sharpness > 0 && head.sharpness <= 100)) {
    return DataLoss("damaged model: an impossible sharpness");
  }
  return head;
}

void GenreHead::ToProto(v1::GenreModel& proto) const {
  proto.mutable_genres()->Assign(genres.begin(), genres.end());
  classifier.ToProto(Precision::kSingle, *proto.mutable_classifier());
  proto.set_sharpness(sharpness);
}

std::vector<float> GenreHead::Probabilities(std::span<const float> logits) const {
  std::vector<float> probabilities(logits.begin(), logits.end());
  Softmax(probabilities);
  const std::span<float> of_genres = std::span(probabilities).first(genres.size());
  for (size_t g = 0; g < genres.size(); ++g) of_genres[g] = sharpness * logits[g];
  Softmax(of_genres);
  Scale(1 - probabilities.back(), of_genres);
  return probabilities;
}

GenrePrediction GenreHead::Predict(const Matrix& features) const {
  const Matrix logits = classifier.Apply(features);
  std::vector<int> votes(logits.cols());
  for (size_t w = 0; w < logits.rows(); ++w) ++votes[ArgMax(logits.row(w))];
  return GenrePrediction::Of(
      genres, Probabilities(classifier.Apply(AsRow(ColumnMeans(features))).values()), votes);
}

std::vector<float> GenreHead::Describe(const Matrix& features) const {
  std::vector<float> descriptor =
      Probabilities(classifier.Apply(AsRow(ColumnMeans(features))).values());
  for (float& value : descriptor) value = std::sqrt(value);
  return descriptor;
}

}  // namespace akin
