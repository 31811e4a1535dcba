#include "models/features/wavelets.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace akin {
namespace {

using std::numbers::pi;

constexpr double kWindowSamples = 8192;
constexpr double kSigma = 2 / std::numbers::sqrt3;
constexpr double kSupportDeviations = 4;

double Gaussian(double offset, double width) {
  const double deviations = std::abs(width * offset);
  // Most calls fall far out, where exp is slowest.
  return deviations > 12 ? 0 : std::exp(-deviations * deviations / 2);
}

double TopWidth(int q) { return kSigma / (2 * (1 - std::exp2(-1.0 / q))); }
double TopLowPassWidth(int q) { return TopWidth(q) / (q == 1 ? 2 : 1); }
int GeometricCount(int q) {
  return 1 +
         static_cast<int>(std::round(q * std::log2(kWindowSamples * (q == 1 ? 2 : 1) / (4 * q))));
}

// The gain that makes the summed squared responses peak at 2.
double GainOf(const std::vector<Wavelet>& wavelets) {
  double peak = 0;
  for (int step = 0; step < 4000; ++step) {
    const double frequency = 2 * pi * std::exp2(-step / 250.0);
    double power = 0;
    for (const Wavelet& wavelet : wavelets) {
      power += std::pow(wavelet.Response(frequency - 2 * pi) + wavelet.Response(frequency) +
                            wavelet.Response(frequency + 2 * pi),
                        2);
    }
    peak = std::max(peak, power);
  }
  return std::sqrt(2 / peak);
}

}  // namespace

double Wavelet::Response(double frequency) const {
  const double offset =
      shape == WaveletShape::kMorlet ? Gaussian(centre, width) * Gaussian(frequency, width) : 0;
  return gain * (Gaussian(frequency - centre, width) - offset);
}

double Wavelet::lowest_frequency() const {
  return (shape == WaveletShape::kMorlet ? 0 : centre) - kSupportDeviations / width;
}

double Wavelet::highest_frequency() const { return centre + kSupportDeviations / width; }

double Wavelet::bandwidth() const { return pi * kSigma / (2 * width); }

int Wavelet::level() const {
  return std::max(0, static_cast<int>(std::round(std::log2(pi / bandwidth()))) - 1);
}

std::vector<Wavelet> WaveletBank(int per_octave, WaveletShape shape) {
  const double q = per_octave;
  const double ratio = std::exp2(-1 / q);
  const int geometric_count = GeometricCount(per_octave);
  std::vector<Wavelet> bank;
  bank.reserve(geometric_count + per_octave);
  for (int j = 0; j < geometric_count; ++j) {
    bank.push_back({pi / 2 * (1 + ratio) * std::exp2(-j / q),
                    TopWidth(per_octave) * std::exp2(j / q), 1, shape});
  }
  const double gain = GainOf(bank);
  for (Wavelet& wavelet : bank) wavelet.gain = gain;

  const double low_pass_share = kSigma / (4 * TopLowPassWidth(per_octave));
  const auto linear_count = static_cast<int>(std::round((ratio - low_pass_share) / (1 - ratio)));
  for (int p = 0; p < linear_count; ++p) {
    bank.push_back(bank.back());
    bank.back().centre -=
        pi * std::exp2(-geometric_count / q) * (1 - low_pass_share / ratio) / linear_count;
  }
  return bank;
}

double LowPassWidth(int per_octave) {
  return TopLowPassWidth(per_octave) * std::exp2((GeometricCount(per_octave) - 1.0) / per_octave);
}

}  // namespace akin
