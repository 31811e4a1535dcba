#include "models/training/corpus/fit_space.h"

#include <algorithm>

#include "models/math/random.h"

namespace akin {
namespace {

// Room in the byte range for music beyond the extremes of the training clips.
constexpr float kHeadroom = 1.15F;
// A few clips do not reach the extremes that their spread foretells.
constexpr float kLeastDeviations = 6;
// Chosen on the training and validation rows of the corpus.
constexpr float kReachShare = 0.5F;
constexpr size_t kPairsToMeasure = 20'000;

}  // namespace

DescriptorSpace FitSpace(Metric metric, const Matrix& descriptors, HubCorrection correction) {
  DescriptorSpace space;
  space.metric_ = metric;
  space.correction_ = correction;
  space.reach_share_ = kReachShare;
  // One step serves every dimension, so that the bytes keep the metric.
  const Matrix columns = Transpose(descriptors);
  float widest =
      std::max(1e-6F, kLeastDeviations * std::ranges::max(ColumnDeviations(descriptors)));
  for (size_t d = 0; d < columns.rows(); ++d) {
    const auto [low, high] = std::ranges::minmax(columns.row(d));
    space.origin_.push_back((low + high) / 2);
    widest = std::max(widest, high - low);
  }
  space.step_ = kHeadroom * widest / 255;
  for (float& origin : space.origin_) origin -= 127.5F * space.step_;

  std::vector<Code> codes;
  for (size_t r = 0; r < descriptors.rows(); ++r) codes.push_back(space.Encode(descriptors.row(r)));
  Random random(0);
  Matrix distances(kPairsToMeasure, 1);
  for (float& distance : distances.values()) {
    const size_t a = random.Below(codes.size());
    const size_t b = (a + 1 + random.Below(codes.size() - 1)) % codes.size();
    distance = space.CodeDistance(codes[a], codes[b]) * space.unit();
  }
  space.typical_distance_ = std::max<float>(ColumnMeans(distances)[0], space.unit());
  space.typical_deviation_ = std::max(ColumnDeviations(distances)[0], space.typical_distance_ / 50);
  return space;
}

}  // namespace akin
