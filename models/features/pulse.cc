#include "models/features/pulse.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "models/math/fft.h"
#include "models/math/kernels.h"

namespace akin {
namespace {

constexpr size_t kStretchFrames = 500;
// Of 96 bands up to 7.4 kHz: about 160, 540, 1,700 and 3,800 Hz.
constexpr std::array<size_t, Pulse::kRows> kGroupEdges = {0, 6, 20, 44, 70, 96};
// The variance of onsets below which they are only the flutter of a steady sound.
constexpr float kOnsetFloor = 2e-5F;
constexpr size_t kFirstRate = 8;

// Rows x frames: by how much the bands rise.
Matrix Onsets(const Matrix& mel) {
  Matrix onsets(Pulse::kRows, std::max<size_t>(mel.rows(), 1) - 1);
  std::vector<float> rises(mel.cols());
  for (size_t t = 0; t < onsets.cols(); ++t) {
    for (size_t b = 0; b < rises.size(); ++b) rises[b] = std::max(mel(t + 1, b) - mel(t, b), 0.0F);
    for (size_t row = 0; row + 1 < Pulse::kRows; ++row) {
      const size_t first = kGroupEdges.at(row) * rises.size() / kGroupEdges.back();
      const size_t count = kGroupEdges.at(row + 1) * rises.size() / kGroupEdges.back() - first;
      onsets(row, t) = Sum(std::span(rises).subspan(first, count)) / count;
    }
    onsets(Pulse::kRows - 1, t) = Sum(rises) / rises.size();
  }
  return onsets;
}

// Adds each row's power spectrum, less its mean.
void AddPower(MatrixView stretch, Matrix& power) {
  AlignedVector<float> samples(Pulse::kFftFrames);
  ComplexNumbers bins(power.cols());
  for (size_t row = 0; row < stretch.rows; ++row) {
    const float mean = Sum(stretch.row(row)) / stretch.cols;
    std::ranges::fill(samples, 0);
    std::ranges::transform(stretch.row(row), samples.begin(), [&](float x) { return x - mean; });
    RealFft(samples, bins);
    AddSquares(bins.real, 1, power.row(row));
    AddSquares(bins.imaginary, 1, power.row(row));
  }
}

}  // namespace

Pulse Pulse::Of(Excerpts mel) {
  Pulse pulse{Matrix(kRows, kLags), Matrix(kRows, kFftFrames / 2 + 1)};
  size_t frames = 0;
  for (const Matrix& excerpt : mel) {
    const Matrix onsets = Onsets(excerpt);
    const size_t count = (onsets.cols() + kStretchFrames - 1) / kStretchFrames;
    for (size_t s = 0; s < count; ++s)
      AddPower(onsets.view().Cols(onsets.cols() * s / count, onsets.cols() * (s + 1) / count),
               pulse.spectrum);
    frames += onsets.cols();
  }
  const float floor = kOnsetFloor * std::max<size_t>(frames, 1);
  for (size_t row = 0; row < kRows; ++row) {
    const std::span<float> power = pulse.spectrum.row(row);
    const std::vector<float> sums = Autocorrelation(power);
    // Fewer frames overlap at a longer lag.
    for (size_t lag = 0; lag < kLags; ++lag)
      pulse.correlation(row, lag) =
          sums[lag] / (sums[0] + floor * kFftFrames) / (1 - 0.8F * lag / kStretchFrames);
    const float mean = Sum(power.subspan(kFirstRate)) / (power.size() - kFirstRate) + floor;
    for (float& value : power) value = std::log(std::sqrt(value / mean) + 0.5F);
  }
  return pulse;
}

}  // namespace akin
