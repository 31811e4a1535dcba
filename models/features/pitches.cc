#include "models/features/pitches.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "models/audio/resampler.h"
#include "models/math/fft.h"
#include "models/math/kernels.h"

namespace akin {
namespace {

constexpr size_t kPitchFrameSamples = 2048;
constexpr float kBinHz = kSampleRateHz / 4.0F / kPitchFrameSamples;
constexpr float kLowestCHz = 32.703F;
// From 38 Hz to 2.35 kHz.
constexpr size_t kFirstPeakBin = 15;
constexpr size_t kLastPeakBin = 872;
// To either side, for the level that a peak stands out of.
constexpr size_t kBackgroundBins = 15;
// Below this, a bin is too wide to tell the tuning.
constexpr float kLowestTunedSemitone = 24;
constexpr float kHalfTurn = std::numbers::pi_v<float>;

struct Peak {
  size_t frame;
  float semitone;
  float weight;
};

void AddPeaks(size_t frame, std::span<const float> magnitudes, std::vector<Peak>& peaks) {
  std::vector<float> logs(magnitudes.begin(), magnitudes.end());
  LogMagnitude(1e-4F, logs);
  std::vector<double> sums(magnitudes.size() + 1);
  std::inclusive_scan(magnitudes.begin(), magnitudes.end(), sums.begin() + 1, std::plus(), 0.0);
  for (size_t bin = kFirstPeakBin; bin <= kLastPeakBin; ++bin) {
    const float rise = logs[bin] - logs[bin - 1];
    const float fall = logs[bin] - logs[bin + 1];
    const auto excess = static_cast<float>(
        magnitudes[bin] - (sums[bin + kBackgroundBins + 1] - sums[bin - kBackgroundBins]) /
                              (2 * kBackgroundBins + 1));
    if (excess <= 0 || rise <= 0 || fall < 0) continue;
    // The top of a parabola through the three.
    const float hz = (bin + (rise - fall) / (2 * (rise + fall))) * kBinHz;
    peaks.push_back({frame, 12 * std::log2(hz / kLowestCHz), std::sqrt(excess)});
  }
}

// From -0.5 to 0.5 semitones.
float TuningOf(const std::vector<Peak>& peaks) {
  Complex mean = 0;
  for (const Peak& peak : peaks) {
    if (peak.semitone > kLowestTunedSemitone)
      mean += std::polar(peak.weight, 2 * kHalfTurn * (peak.semitone - std::floor(peak.semitone)));
  }
  return std::arg(mean) / (2 * kHalfTurn);
}

}  // namespace

Matrix PitchSalience(const Sound& sound) {
  static const std::vector<float> kWindow = HannWindow(kPitchFrameSamples);
  AlignedVector<float> samples(kPitchFrameSamples);
  AlignedVector<Complex> bins(kPitchFrameSamples / 2 + 1);
  std::vector<float> magnitudes(bins.size());
  std::vector<Peak> peaks;
  size_t frames = 0;
  for (const std::vector<float>& excerpt : sound.excerpts) {
    // Only the ratio of the rates matters, and halving is the quickest.
    const std::vector<float> slow = Resample(Resample(excerpt, 2, 1), 2, 1);
    for (size_t start = 0; start + kPitchFrameSamples <= slow.size();
         start += kPitchFrameSamples / 2) {
      std::copy_n(&slow[start], kPitchFrameSamples, samples.begin());
      MultiplyBy(kWindow, samples);
      RealFft(kPitchFrameSamples, samples, bins);
      Modulus(bins, magnitudes);
      AddPeaks(frames++, magnitudes, peaks);
    }
  }
  const float tuning = TuningOf(peaks);
  Matrix salience(frames, 12 * kPitchOctaves);
  for (const Peak& peak : peaks) {
    const float nearest = std::round(peak.semitone - tuning);
    const float in_tune = std::cos(kHalfTurn * (peak.semitone - tuning - nearest));
    salience(peak.frame, static_cast<size_t>(nearest)) += peak.weight * in_tune * in_tune;
  }
  return salience;
}

}  // namespace akin
