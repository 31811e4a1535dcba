#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/status.h"
#include "models/distance/hub_correction.h"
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
  // Fits the byte range and the typical distance to two or more descriptors, one a row.
  static DescriptorSpace Fit(Metric metric, const Matrix& descriptors);
  static absl::StatusOr<DescriptorSpace> FromProto(const v1::DescriptorSpace& proto,
                                                   size_t dimensions);
  void ToProto(v1::DescriptorSpace& proto) const;

  Metric metric() const { return metric_; }
  size_t dimensions() const { return origin_.size(); }

  Code Encode(std::span<const float> descriptor) const;
  uint32_t CodeDistance(CodeView a, CodeView b) const;
  // The L1 or cosine distance that one unit of CodeDistance stands for.
  double unit() const { return metric_ == Metric::kL1 ? step_ : 0.5 * step_ * step_; }

  // Between training clips, in units of CodeDistance.
  DistanceSpread typical_spread() const {
    const auto deviation = static_cast<float>(typical_deviation_ / unit());
    return {static_cast<float>(typical_distance_ / unit()), deviation * deviation};
  }

 private:
  DescriptorSpace() = default;

  Metric metric_ = Metric::kL1;
  std::vector<float> origin_;
  float step_ = 1;
  float typical_distance_ = 0;
  float typical_deviation_ = 0;
};

}  // namespace akin
