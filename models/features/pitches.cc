#include "models/features/pitches.h"

#include <array>
#include <cmath>
#include <complex>
#include <numbers>

#include "models/math/fft.h"
#include "models/math/kernels.h"
#include "models/sound/resampler.h"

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
  // Where it lies between two semitones, as a point on the unit circle.
  std::complex<float> phase;
};

// By how much each bin that may be a peak stands out of its background; 0 or less if it is none.
AKIN_VECTOR_LOOPS void FindExcesses(const float* magnitudes, const float* logs,
                                    float* __restrict excesses) {
  for (size_t bin = kFirstPeakBin; bin <= kLastPeakBin; ++bin) {
    float sum = 0;
#pragma GCC unroll 31
    for (size_t i = 0; i <= 2 * kBackgroundBins; ++i) sum += magnitudes[bin - kBackgroundBins + i];
    const float excess = magnitudes[bin] - sum / (2 * kBackgroundBins + 1);
    const float above_the_last = logs[bin] > logs[bin - 1] ? excess : 0;
    excesses[bin] = logs[bin] >= logs[bin + 1] ? above_the_last : 0;
  }
}

void AddPeaks(size_t frame, std::span<const float> magnitudes, std::vector<Peak>& peaks) {
  std::vector<float> logs(magnitudes.begin(), magnitudes.end());
  LogMagnitude(1e-4F, logs);
  std::array<float, kLastPeakBin + 1> excesses;
  FindExcesses(magnitudes.data(), logs.data(), excesses.data());
  // Without a branch, which would be taken at random.
  std::array<size_t, kLastPeakBin> bins;
  size_t count = 0;
  for (size_t bin = kFirstPeakBin; bin <= kLastPeakBin; ++bin) {
    bins[count] = bin;
    count += excesses[bin] > 0 ? 1 : 0;
  }
  for (const size_t bin : std::span(bins).first(count)) {
    const float rise = logs[bin] - logs[bin - 1];
    const float fall = logs[bin] - logs[bin + 1];
    // The top of a parabola through the three.
    const float hz = (bin + (rise - fall) / (2 * (rise + fall))) * kBinHz;
    const float semitone = 12 * std::log2(hz / kLowestCHz);
    peaks.push_back({frame, semitone, std::sqrt(excesses[bin]), {}});
  }
}

// From -0.5 to 0.5 semitones. Sets the phases.
float TuningOf(std::vector<Peak>& peaks) {
  std::complex<float> mean = 0;
  for (Peak& peak : peaks) {
    peak.phase = std::polar(1.0F, 2 * kHalfTurn * (peak.semitone - std::floor(peak.semitone)));
    if (peak.semitone > kLowestTunedSemitone) mean += peak.weight * peak.phase;
  }
  return std::arg(mean) / (2 * kHalfTurn);
}

}  // namespace

Matrix PitchSalience(const Sound& sound) {
  static const std::vector<float> kWindow = HannWindow(kPitchFrameSamples);
  ComplexNumbers bins(kPitchFrameSamples / 2 + 1);
  std::vector<float> magnitudes(bins.real.size());
  std::vector<Peak> peaks;
  size_t frames = 0;
  for (const std::vector<float>& excerpt : sound.excerpts) {
    // Only the ratio of the rates matters, and halving is the quickest.
    const std::vector<float> slow = Resample(Resample(excerpt, 2, 1), 2, 1);
    for (size_t start = 0; start + kPitchFrameSamples <= slow.size();
         start += kPitchFrameSamples / 2) {
      RealFft({&slow[start], kPitchFrameSamples}, bins, kWindow);
      Modulus(bins, magnitudes);
      AddPeaks(frames++, magnitudes, peaks);
    }
  }
  const float tuning = TuningOf(peaks);
  const std::complex<float> tuned = std::polar(1.0F, 2 * kHalfTurn * tuning);
  Matrix salience(frames, 12 * kPitchOctaves);
  for (const Peak& peak : peaks) {
    // The squared cosine of half the angle between the two.
    const float in_tune =
        (1 + peak.phase.real() * tuned.real() + peak.phase.imag() * tuned.imag()) / 2;
    salience(peak.frame, std::lround(peak.semitone - tuning)) += peak.weight * in_tune;
  }
  return salience;
}

}  // namespace akin
