#include "models/distance/descriptor_space.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "akin/v1/model.pb.h"
#include "models/math/kernels.h"

namespace akin {
namespace {

constexpr size_t kMaxDimensions = 32'768;

[[gnu::always_inline]] inline int NearestCode(float steps) {
  steps += 0.5F;
  return static_cast<int>(steps < 0 ? 0 : steps > 255 ? 255 : steps);
}

AKIN_VECTOR_LOOPS void Quantise(const float* values, std::span<const float> origin, float step,
                                uint8_t* code) {
#pragma omp simd
  for (size_t d = 0; d < origin.size(); ++d) code[d] = NearestCode((values[d] - origin[d]) / step);
}

AKIN_VECTOR_LOOPS float SumShifts(const float* values, std::span<const float> origin, float step,
                                  const float* mean_code) {
  float shift = 0;
#pragma omp simd reduction(+ : shift)
  for (size_t d = 0; d < origin.size(); ++d) {
    const float exact = (values[d] - origin[d]) / step;
    const auto code = static_cast<float>(NearestCode(exact));
    shift += (exact - code) * (exact + code - 2 * mean_code[d]);
  }
  return shift;
}

AKIN_VECTOR_LOOPS double SumGaps(Metric metric, std::span<const float> a,
                                 std::span<const float> b) {
  double sum = 0;
  // Weights, because a choice would keep the loop from being vectorised.
  const double of_gap = metric == Metric::kL1 ? 1 : 0;
  const double of_square = (1 - of_gap) / 2;
#pragma omp simd reduction(+ : sum)
  for (size_t d = 0; d < a.size(); ++d) {
    const double gap = std::abs(static_cast<double>(a[d]) - b[d]);
    sum += gap * (of_gap + of_square * gap);
  }
  return sum;
}

AKIN_VECTOR_LOOPS void ScoreAll(HubCorrection correction, const uint32_t* distances,
                                DistanceSpread a, std::span<const DistanceSpread> others,
                                DistanceSpread typical, float reach_share,
                                float* __restrict scores) {
  if (correction == HubCorrection::kReach) {
    for (size_t i = 0; i < others.size(); ++i) {
      scores[i] =
          ReachScore(static_cast<int32_t>(distances[i]), a, others[i], typical, reach_share);
    }
  } else {
    for (size_t i = 0; i < others.size(); ++i) {
      scores[i] = StandardScore(static_cast<int32_t>(distances[i]), a, others[i]);
    }
  }
}

}  // namespace

absl::StatusOr<DescriptorSpace> DescriptorSpace::FromProto(const v1::DescriptorSpace& proto,
                                                           size_t dimensions) {
  DescriptorSpace space;
  space.metric_ = proto.metric() == v1::DescriptorSpace::L1 ? Metric::kL1 : Metric::kCosine;
  space.correction_ = proto.hub_correction() == v1::DescriptorSpace::REACH
                          ? HubCorrection::kReach
                          : HubCorrection::kStandardScore;
  space.origin_.assign(proto.origin().begin(), proto.origin().end());
  if (proto.reach_share() != 0) space.reach_share_ = proto.reach_share();
  space.step_ = proto.step();
  space.typical_distance_ = proto.typical_distance();
  space.typical_deviation_ = proto.typical_deviation();
  const auto positive = [](float value) { return std::isnormal(value) && value > 0; };
  if ((space.metric_ == Metric::kCosine && proto.metric() != v1::DescriptorSpace::COSINE) ||
      !v1::DescriptorSpace::HubCorrection_IsValid(proto.hub_correction()) ||
      space.dimensions() != dimensions || dimensions > kMaxDimensions ||
      !AllFinite(space.origin_) || !positive(space.step_) || !positive(space.typical_distance_) ||
      !positive(space.typical_deviation_) || !(space.reach_share_ > 0 && space.reach_share_ <= 1)) {
    return DataLoss("damaged model: an impossible descriptor space");
  }
  return space;
}

void DescriptorSpace::ToProto(v1::DescriptorSpace& proto) const {
  proto.set_metric(metric_ == Metric::kL1 ? v1::DescriptorSpace::L1 : v1::DescriptorSpace::COSINE);
  proto.mutable_origin()->Assign(origin_.begin(), origin_.end());
  if (correction_ == HubCorrection::kReach) {
    proto.set_hub_correction(v1::DescriptorSpace::REACH);
    proto.set_reach_share(reach_share_);
  }
  proto.set_step(step_);
  proto.set_typical_distance(typical_distance_);
  proto.set_typical_deviation(typical_deviation_);
}

bool DescriptorSpace::Fits(std::span<const float> descriptor) const {
  return descriptor.size() == dimensions() && AllFinite(descriptor);
}

Code DescriptorSpace::Encode(std::span<const float> descriptor) const {
  Code code(code_bytes());
  Quantise(descriptor.data(), origin_, step_, code.data());
  return code;
}

uint32_t DescriptorSpace::CodeDistance(CodeView a, CodeView b) const {
  uint32_t distance = 0;
  CodeDistances({a.data(), 1, a.size()}, {b.data(), 1, b.size()}, &distance, 1);
  return distance;
}

float DescriptorSpace::ExactDistance(std::span<const float> a, std::span<const float> b) const {
  const double sum = SumGaps(metric_, a, b);
  // A caller's own descriptor may hold any finite values.
  return static_cast<float>(std::min(sum / unit(), 1e15));
}

float DescriptorSpace::RoundingShift(std::span<const float> descriptor,
                                     std::span<const float> mean_code) const {
  if (metric_ == Metric::kL1) return 0;
  const float shift = SumShifts(descriptor.data(), origin_, step_, mean_code.data());
  return std::isfinite(shift) ? shift : 0;
}

// But for near copies, Score rises with -(a·b + bias(a) + bias(b)). The product of two values
// c + bias / c is c² + bias(a) + bias(b), and a rest that c makes negligible. A larger c would cost
// digits. akin.proto tells callers this one.
float DescriptorSpace::InnerProductValue(std::span<const float> descriptor,
                                         const DistanceSpread& spread) const {
  constexpr double kBase = 8;
  const double square =
      std::inner_product(descriptor.begin(), descriptor.end(), descriptor.begin(), 0.0);
  const double bias =
      reach_share_ * (Reach(spread) - Reach(typical_spread())) * unit() - (square - 1) / 2;
  return static_cast<float>(kBase + bias / kBase);
}

void DescriptorSpace::CodeDistances(ByteRows queries, ByteRows rows, uint32_t* out,
                                    size_t stride) const {
  (metric_ == Metric::kL1 ? DistancesL1 : DistancesSquaredL2)(queries, rows, out, stride);
}

void DescriptorSpace::Scores(const uint32_t* distances, const DistanceSpread& a,
                             std::span<const DistanceSpread> others, float* scores) const {
  ScoreAll(correction_, distances, a, others, typical_spread(), reach_share_, scores);
}

}  // namespace akin
