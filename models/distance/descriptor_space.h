#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/status.h"
#include "models/distance/hub_correction.h"
#include "models/math/byte_distances.h"
#include "models/math/matrix.h"

namespace akin {
namespace v1 {
class DescriptorSpace;
}

enum class Metric { kL1, kCosine };

using Code = std::vector<uint8_t>;
using CodeView = std::span<const uint8_t>;

// How one model's descriptors are compared. Search runs on codes of one byte a dimension, whose
// distances are integers: sums of them are exact, and so do not depend on the order of adding.
class DescriptorSpace {
 public:
  static absl::StatusOr<DescriptorSpace> FromProto(const v1::DescriptorSpace& proto,
                                                   size_t dimensions);
  void ToProto(v1::DescriptorSpace& proto) const;

  Metric metric() const { return metric_; }
  size_t dimensions() const { return origin_.size(); }

  // Of a code, which ends in zeros to fill whole vectors.
  size_t code_bytes() const {
    return (dimensions() + kByteRowMultiple - 1) / kByteRowMultiple * kByteRowMultiple;
  }

  ByteRows RowsOf(std::span<const uint8_t> codes) const {
    return {codes.data(), codes.size() / code_bytes(), code_bytes()};
  }

  // Whether a descriptor has the right size and is finite.
  bool Fits(std::span<const float> descriptor) const;

  Code Encode(std::span<const float> descriptor) const;
  uint32_t CodeDistance(CodeView a, CodeView b) const;
  // out[q * stride + r] = CodeDistance(query q, row r)
  void CodeDistances(ByteRows queries, ByteRows rows, uint32_t* out, size_t stride) const;
  // CodeDistance without the rounding.
  float ExactDistance(std::span<const float> a, std::span<const float> b) const;
  // How much further `descriptor` is than its code, on average, from some codes with this mean.
  // Under L1 the mean does not tell, and this is 0.
  float RoundingShift(std::span<const float> descriptor, std::span<const float> mean_code) const;
  // The L1 or cosine distance that one unit of CodeDistance stands for.
  double unit() const { return metric_ == Metric::kL1 ? step_ : 0.5 * step_ * step_; }

  // What ranks neighbours. All is in units of CodeDistance.
  float Score(float distance, const DistanceSpread& a, const DistanceSpread& b) const {
    return correction_ == HubCorrection::kReach
               ? ReachScore(distance, a, b, typical_spread(), reach_share_)
               : StandardScore(distance, a, b);
  }

  // Score for each of `distances`, from `a` to the track at the same place in `others`.
  void Scores(const uint32_t* distances, const DistanceSpread& a,
              std::span<const DistanceSpread> others, float* scores) const;

  // Whether the order of Score can be had from plain inner products: see InnerProductValue.
  bool HasInnerProductForm() const {
    return metric_ == Metric::kCosine && correction_ == HubCorrection::kReach;
  }
  // The value to append to a descriptor with this spread.
  float InnerProductValue(std::span<const float> descriptor, const DistanceSpread& spread) const;

  // From an L1 or cosine distance, whatever else is in the library: 1 for the same sound, 0.56 at
  // half the mean distance between training clips, and 0.1 at that distance.
  double Similarity(double distance) const {
    return std::pow(10, -std::pow(distance / typical_distance_, 2));
  }

  // Between training clips, in units of CodeDistance.
  DistanceSpread typical_spread() const {
    const auto deviation = static_cast<float>(typical_deviation_ / unit());
    return {static_cast<float>(typical_distance_ / unit()), deviation * deviation};
  }

 private:
  friend DescriptorSpace FitSpace(Metric metric, const Matrix& descriptors,
                                  HubCorrection correction);

  DescriptorSpace() = default;

  Metric metric_ = Metric::kL1;
  HubCorrection correction_ = HubCorrection::kStandardScore;
  float reach_share_ = 0.75F;
  std::vector<float> origin_;
  float step_ = 1;
  float typical_distance_ = 0;
  float typical_deviation_ = 0;
};

}  // namespace akin
