#include "models/audio/halver.h"

#include <array>
#include <cmath>
#include <numbers>

#include "models/math/kernels.h"
#include "models/math/lanes.h"

namespace akin {
namespace {

// A sinc under a Kaiser window.
constexpr size_t kTaps = 66;
constexpr size_t kCentre = 32;
constexpr double kCutoff = 0.97 / 2;
constexpr double kKaiserBeta = 9;

constexpr size_t kOutputsAtOnce = 8 * kLanes;

std::array<float, kTaps> DesignFilter() {
  std::array<float, kTaps> taps{};
  for (size_t i = 0; i < kTaps; ++i) {
    const double offset = static_cast<double>(i) - kCentre;
    const double angle = std::numbers::pi * kCutoff * offset;
    const double window =
        std::cyl_bessel_i(0, kKaiserBeta * std::sqrt(1 - std::pow(2 * offset / kTaps, 2)));
    taps[i] = (offset == 0 ? 1 : std::sin(angle) / angle) * window;
  }
  Scale(1 / Sum(taps), taps);
  return taps;
}

AKIN_VECTOR_LOOPS void Deinterleave(const float* in, size_t pairs, float* __restrict even,
                                    float* __restrict odd) {
  for (size_t i = 0; i < pairs; ++i) {
    even[i] = in[2 * i];
    odd[i] = in[2 * i + 1];
  }
}

// `count` is a multiple of kOutputsAtOnce.
AKIN_VECTOR_LOOPS void Filter(const float* taps, const float* even, const float* odd, size_t count,
                              float* out) {
  for (size_t first = 0; first < count; first += kOutputsAtOnce) {
    Lanes sums[kOutputsAtOnce / kLanes] = {};
    for (size_t tap = 0; tap < kTaps; ++tap) {
      const float* in = (tap % 2 == 0 ? even : odd) + first + tap / 2;
      for (size_t s = 0; s < std::size(sums); ++s) sums[s] += taps[tap] * Load(in + s * kLanes);
    }
    for (size_t s = 0; s < std::size(sums); ++s) Store(sums[s], out + first + s * kLanes);
  }
}

}  // namespace

void Halver::Push(std::span<const float> samples, std::vector<float>& out) {
  pending_.insert(pending_.end(), samples.begin(), samples.end());
  Drain(out);
}

// The signal is mirrored at both ends, as libswresample mirrors it.
void Halver::Finish(std::vector<float>& out) {
  const size_t size = pending_.size();
  for (size_t i = 0; i < (std::min(size, kTaps) + 1) / 2; ++i)
    pending_.push_back(pending_[size - 1 - i]);
  Drain(out);
}

void Halver::Drain(std::vector<float>& out) {
  if (!has_started_ && pending_.size() > kTaps) {
    const std::vector<float> before(pending_.rend() - kCentre - 1, pending_.rend() - 1);
    pending_.insert(pending_.begin(), before.begin(), before.end());
    has_started_ = true;
  }
  if (!has_started_ || pending_.size() < kTaps) return;
  static const std::array<float, kTaps> taps = DesignFilter();
  const size_t count = (pending_.size() - kTaps) / 2 + 1;
  const size_t padded = (count + kOutputsAtOnce - 1) / kOutputsAtOnce * kOutputsAtOnce;
  const size_t phase_size = padded + kTaps / 2;
  phases_.resize(2 * phase_size);
  Deinterleave(pending_.data(), pending_.size() / 2, phases_.data(), &phases_[phase_size]);
  const size_t before = out.size();
  out.resize(before + padded);
  Filter(taps.data(), phases_.data(), &phases_[phase_size], padded, &out[before]);
  out.resize(before + count);
  pending_.erase(pending_.begin(), pending_.begin() + 2 * count);
}

}  // namespace akin
