#include "models/genre/classifier.h"

#include <algorithm>
#include <cmath>

#include "akin/v1/model.pb.h"
#include "models/math/kernels.h"

namespace akin {

std::vector<float> VoteShares(const Matrix& outputs) {
  std::vector<float> shares(outputs.cols());
  for (size_t r = 0; r < outputs.rows(); ++r) ++shares[ArgMax(outputs.row(r))];
  Scale(1.0F / outputs.rows(), shares);
  return shares;
}

std::vector<float> Combine(const Matrix& evidence, const EvidenceWeights& weights) {
  std::vector<float> scores(evidence.cols());
  for (size_t row = 0; row < kEvidenceRows; ++row)
    AddScaled(evidence.row(row), weights[row], scores);
  Softmax(scores);
  return scores;
}

absl::StatusOr<GenreClassifier> GenreClassifier::FromProto(const v1::BottleneckModel& proto,
                                                           size_t path_count,
                                                           size_t statistics_count) {
  GenreClassifier c;
  c.genres.assign(proto.genres().begin(), proto.genres().end());
  AKIN_ASSIGN_OR_RETURN(c.frame_scaling,
                        Standardiser::FromProto(proto.frame_scaling(), path_count));
  AKIN_ASSIGN_OR_RETURN(c.extractor,
                        Network::FromProto(proto.extractor(), kStackedFrames * path_count));
  const size_t width = c.extractor.output_count();
  AKIN_ASSIGN_OR_RETURN(c.feature_scaling, Standardiser::FromProto(proto.feature_scaling(), width));
  AKIN_ASSIGN_OR_RETURN(c.frame_classifier, Network::FromProto(proto.frame_classifier(), width));
  if (proto.has_track_classifier()) {
    AKIN_ASSIGN_OR_RETURN(c.statistics_scaling,
                          Standardiser::FromProto(proto.statistics_scaling(), statistics_count));
    AKIN_ASSIGN_OR_RETURN(c.track_classifier,
                          Network::FromProto(proto.track_classifier(), statistics_count));
  }
  AKIN_ASSIGN_OR_RETURN(const std::vector<float> weights,
                        ReadRow(proto.evidence_weights(), kEvidenceRows));
  std::ranges::copy(weights, c.weights.begin());
  const size_t classes = c.frame_classifier.output_count();
  if (c.genres.size() < 2 || classes - c.genres.size() > 1 ||
      (c.track_classifier && c.track_classifier->output_count() != classes)) {
    return DataLoss("damaged model: its classifiers do not match its genres");
  }
  return c;
}

void GenreClassifier::ToProto(v1::BottleneckModel& proto) const {
  for (const std::string& genre : genres) proto.add_genres(genre);
  frame_scaling.ToProto(*proto.mutable_frame_scaling());
  extractor.ToProto(Precision::kHalf, *proto.mutable_extractor());
  feature_scaling.ToProto(*proto.mutable_feature_scaling());
  frame_classifier.ToProto(Precision::kHalf, *proto.mutable_frame_classifier());
  if (track_classifier) {
    statistics_scaling.ToProto(*proto.mutable_statistics_scaling());
    track_classifier->ToProto(Precision::kHalf, *proto.mutable_track_classifier());
  }
  WriteTensor(AsRow(weights), Precision::kSingle, *proto.mutable_evidence_weights());
}

Matrix GenreClassifier::Features(Matrix frames) const {
  frame_scaling.Apply(frames.values());
  Matrix features = extractor.Apply(Matrix(Stacked(frames)));
  feature_scaling.Apply(features.values());
  return features;
}

Matrix GenreClassifier::Evidence(const Matrix& features, std::vector<float> statistics) const {
  const Matrix outputs = frame_classifier.Apply(features);
  Matrix evidence(kEvidenceRows, outputs.cols());
  std::ranges::copy(VoteShares(outputs), evidence.row(kVoteShares).begin());
  std::ranges::copy(ColumnMeans(outputs), evidence.row(kMeanOutputs).begin());
  if (track_classifier) {
    statistics_scaling.Apply(statistics);
    const Matrix track_outputs = track_classifier->Apply(AsRow(statistics));
    std::ranges::copy(track_outputs.values(), evidence.row(kTrackOutputs).begin());
  }
  return evidence;
}

std::vector<float> GenreClassifier::GenreProbabilities(const Matrix& evidence) const {
  std::vector<float> probabilities = Combine(evidence, weights);
  const float not_music = probabilities.size() > genres.size() ? probabilities.back() : 0;
  probabilities.resize(genres.size());
  for (float& probability : probabilities) probability += not_music / genres.size();
  return probabilities;
}

GenrePrediction GenreClassifier::Predict(const Matrix& features,
                                         std::vector<float> statistics) const {
  const Matrix evidence = Evidence(features, std::move(statistics));
  std::vector<int> votes;
  for (const float share : evidence.row(kVoteShares)) {
    votes.push_back(static_cast<int>(std::lround(share * features.rows())));
  }
  return GenrePrediction::Of(genres, Combine(evidence, weights), votes);
}

std::vector<float> BottleneckDescriptor(const Matrix& features) {
  std::vector<float> descriptor = ColumnMeans(features);
  ScaleToUnitLength(descriptor);
  return descriptor;
}

}  // namespace akin
