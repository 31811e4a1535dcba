#include "models/training/embedding/recolouring.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "models/math/kernels.h"

namespace akin {
namespace {

constexpr size_t kNoiseValues = 1 << 16;

// A level, a smooth equaliser, and sometimes a low-pass filter in the upper third of the bands.
std::vector<float> RandomGains(size_t band_count, Random& random) {
  const float level = 0.25F * random.Normal();
  std::array<float, 5> ripples{};
  if (random.Chance(0.7)) random.FillNormal(0.13F, ripples);
  const double cutoff = random.Chance(0.12) ? random.Between(0.68, 1) * band_count : INFINITY;
  const double slope = random.Between(0.3, 3);
  std::vector<float> gains(band_count);
  for (size_t b = 0; b < band_count; ++b) {
    double exponent = level - slope * std::max(b - cutoff, 0.0);
    for (size_t k = 0; k < ripples.size(); ++k) {
      exponent += ripples.at(k) * std::cos(std::numbers::pi * (k + 1) * (b + 0.5) / band_count);
    }
    gains[b] = static_cast<float>(std::exp(std::max(exponent, -20.0)));
  }
  return gains;
}

// Powers add. The noise is white, from 50 to 20 dB below the level of a Sound.
AKIN_VECTOR_LOOPS void AddHiss(Random& random, std::span<float> bands) {
  static const std::vector<float> kNoise = [] {
    std::vector<float> noise(kNoiseValues);
    Random source(0);
    for (float& value : noise) value = 1.7F * std::exp(0.3F * source.Normal());
    return noise;
  }();
  const auto gain = static_cast<float>(std::pow(10, -random.Between(20, 50) / 20));
  const size_t start = random.Below(kNoiseValues);
  for (size_t i = 0; i < bands.size(); ++i) {
    const float hiss = gain * kNoise[(start + i) % kNoiseValues];
    bands[i] = std::sqrt(bands[i] * bands[i] + hiss * hiss);
  }
}

}  // namespace

void Recolour(size_t band_count, Random& random, std::span<float> frames) {
  const std::vector<float> gains = RandomGains(band_count, random);
  for (size_t first = 0; first < frames.size(); first += band_count) {
    MultiplyBy(gains, frames.subspan(first, band_count));
  }
  if (random.Chance(0.12)) AddHiss(random, frames);
}

}  // namespace akin
