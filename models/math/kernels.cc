#include "models/math/kernels.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "models/math/highway_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/math/kernels.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

// Highway is for what the compiler cannot vectorise well by itself.
HWY_BEFORE_NAMESPACE();
namespace akin::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;

struct SigmoidOp {
  template <typename V>
  HWY_INLINE V operator()(V x, V /*y*/) const {
    const V one = hn::Set(Floats(), 1);
    // The bounds keep exp finite and the result clear of slow denormals.
    const V bounded = hn::Min(hn::Max(x, hn::Set(Floats(), -30)), hn::Set(Floats(), 30));
    return hn::Div(one, hn::Add(one, hn::Exp(Floats(), hn::Neg(bounded))));
  }
};

struct AddSoftplusOp {
  template <typename V>
  HWY_INLINE V operator()(V x, V y) const {
    const V decay = hn::Exp(Floats(), hn::Neg(hn::Min(hn::Abs(x), hn::Set(Floats(), 30))));
    return hn::Add(y, hn::Add(hn::Max(x, hn::Zero(Floats())), hn::Log1p(Floats(), decay)));
  }
};

struct LogMagnitudeOp {
  float floor;
  template <typename V>
  HWY_INLINE V operator()(V x, V /*y*/) const {
    return hn::Log(Floats(), hn::Add(hn::Abs(x), hn::Set(Floats(), floor)));
  }
};

// y[i] = op(x[i], y[i]). The last, partial vector goes through a padded copy.
template <typename Op>
HWY_INLINE void Apply(Op op, const float* x, float* y, size_t count) {
  const Floats d;
  const size_t lanes = hn::Lanes(d);
  size_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    hn::StoreU(op(hn::LoadU(d, x + i), hn::LoadU(d, y + i)), d, y + i);
  }
  if (i == count) return;
  float x_tail[hn::MaxLanes(d)] = {};
  float y_tail[hn::MaxLanes(d)] = {};
  std::copy(x + i, x + count, x_tail);
  std::copy(y + i, y + count, y_tail);
  hn::StoreU(op(hn::LoadU(d, x_tail), hn::LoadU(d, y_tail)), d, y_tail);
  std::copy_n(y_tail, count - i, y + i);
}

float DotLanes(const float* x, const float* y, size_t count) {
  const Floats d;
  const size_t lanes = hn::Lanes(d);
  const auto add = [&](size_t at, hn::Vec<Floats>& sum) HWY_ATTR {
    sum = hn::MulAdd(hn::LoadU(d, x + at), hn::LoadU(d, y + at), sum);
  };
  // Several sums, so that an addition need not wait for the one before.
  hn::Vec<Floats> sums[4] = {Zero(d), Zero(d), Zero(d), Zero(d)};
  size_t i = 0;
  for (; i + 4 * lanes <= count; i += 4 * lanes) {
    for (size_t s = 0; s < 4; ++s) add(i + s * lanes, sums[s]);
  }
  for (; i + lanes <= count; i += lanes) add(i, sums[0]);
  float sum = GetLane(SumOfLanes(d, Add(Add(sums[0], sums[1]), Add(sums[2], sums[3]))));
  for (; i < count; ++i) sum += x[i] * y[i];
  return sum;
}

void SigmoidLanes(float* x, size_t count) { Apply(SigmoidOp(), x, x, count); }
void AddSoftplusLanes(const float* x, float* y, size_t count) {
  Apply(AddSoftplusOp(), x, y, count);
}
void LogMagnitudeLanes(float floor, float* x, size_t count) {
  Apply(LogMagnitudeOp{floor}, x, x, count);
}

}  // namespace akin::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace akin {

HWY_EXPORT(DotLanes);
HWY_EXPORT(SigmoidLanes);
HWY_EXPORT(AddSoftplusLanes);
HWY_EXPORT(LogMagnitudeLanes);

void Sigmoid(std::span<float> x) { HWY_DYNAMIC_DISPATCH(SigmoidLanes)(x.data(), x.size()); }

void AddSoftplus(std::span<const float> x, std::span<float> y) {
  HWY_DYNAMIC_DISPATCH(AddSoftplusLanes)(x.data(), y.data(), y.size());
}

void LogMagnitude(float floor, std::span<float> x) {
  HWY_DYNAMIC_DISPATCH(LogMagnitudeLanes)(floor, x.data(), x.size());
}

AKIN_VECTOR_LOOPS void AddScaled(std::span<const float> x, float scale, std::span<float> y) {
  for (size_t i = 0; i < y.size(); ++i) y[i] += scale * x[i];
}

AKIN_VECTOR_LOOPS void AddSquares(std::span<const float> x, float scale, std::span<float> y) {
  for (size_t i = 0; i < y.size(); ++i) y[i] += scale * x[i] * x[i];
}

AKIN_VECTOR_LOOPS void MultiplyBy(std::span<const float> x, std::span<float> y) {
  for (size_t i = 0; i < y.size(); ++i) y[i] *= x[i];
}

AKIN_VECTOR_LOOPS void Scale(float scale, std::span<float> x) {
  for (float& value : x) value *= scale;
}

float Dot(std::span<const float> x, std::span<const float> y) {
  return HWY_DYNAMIC_DISPATCH(DotLanes)(x.data(), y.data(), x.size());
}

AKIN_VECTOR_LOOPS float Sum(std::span<const float> x) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (size_t i = 0; i < x.size(); ++i) sum += x[i];  // NOLINT(modernize-loop-convert)
  return sum;
}

AKIN_VECTOR_LOOPS bool AllFinite(std::span<const float> x) {
  int others = 0;
  for (const float value : x) others |= static_cast<int>(!std::isfinite(value));
  return others == 0;
}

void ScaleToUnitLength(std::span<float> x) { Scale(1 / std::max(std::sqrt(Dot(x, x)), 1e-20F), x); }

AKIN_VECTOR_LOOPS void WidenHalves(const char* halves, std::span<float> x) {
#pragma omp simd
  for (size_t i = 0; i < x.size(); ++i) {
    uint16_t half = 0;
    std::memcpy(&half, halves + 2 * i, 2);
    const uint32_t magnitude = half & 0x7FFFU;
    // Normal numbers move their exponent's bias, infinities and NaN twice as far, and the
    // smallest are plain multiples.
    const uint32_t moved = (magnitude << 13) + (magnitude >= 0x7C00 ? 224U << 23 : 112U << 23);
    const auto smallest = std::bit_cast<uint32_t>(static_cast<int>(magnitude) * 0x1p-24F);
    const uint32_t is_small = magnitude < 0x400 ? ~0U : 0U;
    x[i] =
        std::bit_cast<float>((smallest & is_small) | (moved & ~is_small) | (half & 0x8000U) << 16);
  }
}

}  // namespace akin
#endif
