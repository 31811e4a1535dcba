#include "models/embedding/embedding.h"

#include <cmath>

#include "akin/v1/model.pb.h"
#include "models/features/statistics.h"
#include "models/math/kernels.h"

namespace akin {

SoundSummary SoundSummary::Of(std::span<const Matrix> spectrograms, const Matrix& features) {
  return {ColumnMeans(features), MeansAndDeviations(spectrograms)};
}

std::vector<float> EmbeddingPart::Project(const SoundSummary& sound) const {
  const Matrix outputs =
      projection.Apply(AsRow(takes_bands ? sound.band_statistics : sound.mean_features));
  std::vector<float> values(outputs.values().begin(), outputs.values().end());
  if (gives_logits) {
    Softmax(values);
    for (float& value : values) value = std::sqrt(value);
  }
  return values;
}

absl::StatusOr<Embedding> Embedding::FromProto(const v1::EmbeddingModel& proto,
                                               const Encoder& encoder) {
  Embedding embedding;
  for (const v1::EmbeddingModel::Part& stored : proto.parts()) {
    if (!(stored.share() > 0 && stored.share() <= 1)) {
      return DataLoss("damaged model: an impossible share");
    }
    EmbeddingPart& part = embedding.parts.emplace_back();
    part.takes_bands = stored.takes_bands();
    const size_t inputs =
        part.takes_bands ? 2 * encoder.mel.settings().band_count : encoder.feature_count();
    AKIN_ASSIGN_OR_RETURN(part.projection, Network::FromProto(stored.projection(), inputs));
    AKIN_ASSIGN_OR_RETURN(part.centre, ReadRow(stored.centre(), part.projection.output_count()));
    part.name = stored.name();
    part.gives_logits = stored.gives_logits();
    part.share = stored.share();
  }
  if (embedding.parts.empty()) return DataLoss("damaged model: a descriptor without parts");
  return embedding;
}

void Embedding::ToProto(v1::EmbeddingModel& proto) const {
  for (const EmbeddingPart& part : parts) {
    v1::EmbeddingModel::Part& stored = *proto.add_parts();
    part.projection.ToProto(Precision::kSingle, *stored.mutable_projection());
    stored.set_takes_bands(part.takes_bands);
    stored.set_name(part.name);
    stored.set_gives_logits(part.gives_logits);
    WriteTensor(AsRow(part.centre), Precision::kSingle, *stored.mutable_centre());
    stored.set_share(part.share);
  }
}

size_t Embedding::dimensions() const {
  size_t count = 0;
  for (const EmbeddingPart& part : parts) count += part.centre.size();
  return count;
}

std::vector<float> Embedding::Describe(const SoundSummary& sound) const {
  std::vector<float> descriptor;
  for (const EmbeddingPart& part : parts) {
    std::vector<float> values = part.Project(sound);
    AddScaled(part.centre, -1, values);
    ScaleToUnitLength(values);
    Scale(std::sqrt(part.share), values);
    descriptor.insert(descriptor.end(), values.begin(), values.end());
  }
  return descriptor;
}

}  // namespace akin
