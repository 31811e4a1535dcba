#include "models/traits/evidence.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "models/features/pitches.h"
#include "models/math/kernels.h"
#include "models/neural/network.h"

namespace akin {
namespace {

using Classes = std::array<float, 12>;

// In beats, and in times a beat.
constexpr std::array kLagMultiples = {1. / 4, 1. / 3, 1. / 2, 2. / 3, 3. / 4, 1.,
                                      1.5,    2.,     3.,     4.,     6.,     8.};
constexpr std::array kRateMultiples = {1. / 4, 1. / 3, 1. / 2, 1., 2., 3., 4.};
// The octaves of each register; the first is the bass.
constexpr std::array<size_t, 6> kRegisterEdges = {0, 2, 3, 4, 5, kPitchOctaves};
constexpr size_t kChordFrames = 3;

Classes ClassesOf(MatrixView frames, size_t first_octave, size_t end_octave) {
  Classes classes{};
  for (size_t t = 0; t < frames.rows; ++t) {
    for (size_t octave = first_octave; octave < end_octave; ++octave)
      AddScaled(frames.row(t).subspan(12 * octave, 12), 1, classes);
  }
  return classes;
}

void TakeOffMean(Classes& classes) {
  const float mean = Sum(classes) / 12;
  for (float& value : classes) value -= mean;
}

// For each root: how much of the time it has a minor chord, a major one, the bass, and the third or
// fifth above it.
void AddChords(const Matrix& salience, std::vector<Classes>& profiles) {
  std::array<Classes, 6> sums{};
  const size_t count = salience.rows() - std::min(salience.rows(), kChordFrames - 1);
  for (size_t t = 0; t < count; ++t) {
    const MatrixView frames = salience.view().Rows(t, t + kChordFrames);
    Classes notes = ClassesOf(frames, kRegisterEdges[1], kPitchOctaves);
    Classes bass = ClassesOf(frames, 0, kRegisterEdges[1]);
    TakeOffMean(notes);
    ScaleToUnitLength(notes);
    ScaleToUnitLength(bass);
    for (const size_t third : {3, 4}) {
      Classes roots{};
      float best = 0;
      for (size_t root = 0; root < 12; ++root) {
        const float triad = notes[root] + notes[(root + third) % 12] + notes[(root + 7) % 12];
        best = std::max(best, triad);
        roots[root] = 6 * (triad + 0.3F * bass[root]);
      }
      Softmax(roots);
      AddScaled(roots, best, sums[third - 3]);
    }
    for (size_t root = 0; root < 12; ++root) {
      sums[2][root] += bass[root] * bass[root] * bass[root] * bass[root];
      size_t row = 3;
      for (const size_t step : {3, 4, 7})
        sums[row++][root] +=
            std::max(notes[root], 0.0F) * std::max(notes[(root + step) % 12], 0.0F);
    }
  }
  // These bring them to about the range of the other profiles.
  constexpr std::array kGains = {3.0F, 3.0F, 4.0F, 10.0F, 10.0F, 10.0F};
  for (size_t row = 0; row < sums.size(); ++row) {
    for (float& value : sums[row])
      value = kGains[row] * std::sqrt(value / std::max<size_t>(count, 1)) - 1;
    profiles.push_back(sums[row]);
  }
}

Matrix SeenFromEachTonic(const Matrix& salience) {
  std::vector<Classes> profiles;
  for (size_t r = 0; r + 1 < kRegisterEdges.size(); ++r) {
    Classes& classes =
        profiles.emplace_back(ClassesOf(salience, kRegisterEdges[r], kRegisterEdges[r + 1]));
    const float mean = Sum(classes) / 12;
    TakeOffMean(classes);
    // A flat profile stays faint.
    Scale(1 / (std::sqrt(Dot(classes, classes) / 12) + 0.3F * mean + 1e-6F), classes);
  }
  AddChords(salience, profiles);
  Matrix tonics(12, TraitEvidence::kTonicValues);
  for (size_t tonic = 0; tonic < 12; ++tonic) {
    for (size_t i = 0; i < tonics.cols(); ++i)
      tonics(tonic, i) = profiles[i / 12][(tonic + i) % 12];
  }
  return tonics;
}

// The highest of `curve` in each of 12 ranges that grow geometrically.
void AppendPeaks(std::span<const float> curve, double first, double last, std::vector<float>& to) {
  const auto edge = [&](int i) {
    return static_cast<size_t>(std::lround(first * std::pow(last / first, i / 12.0)));
  };
  for (int i = 0; i < 12; ++i)
    to.push_back(std::ranges::max(curve.subspan(edge(i), edge(i + 1) - edge(i))));
}

}  // namespace

TraitEvidence TraitEvidence::Of(const Sound& sound, const MelSettings& settings, Excerpts mel,
                                const Matrix& features) {
  TraitEvidence evidence{ColumnMeans(features),
                         {},
                         SeenFromEachTonic(PitchSalience(sound)),
                         Pulse::Of(mel),
                         60.0 * settings.sample_rate_hz / settings.hop_samples};
  std::vector<float>& summary = evidence.summary = evidence.mean_features;
  for (size_t row = 0; row < Pulse::kRows; ++row) {
    AppendPeaks(evidence.pulse.correlation.row(row), 6, 200, summary);
    AppendPeaks(evidence.pulse.spectrum.row(row), 8, 512, summary);
  }
  const std::vector<float> bands = MeansAndDeviations(mel);
  for (size_t group = 0; group < 32; ++group) {
    const size_t first = bands.size() * group / 32;
    const size_t count = bands.size() * (group + 1) / 32 - first;
    summary.push_back(Sum(std::span(bands).subspan(first, count)) / count);
  }
  return evidence;
}

Matrix TraitEvidence::TempoCandidates(std::span<const float> style, int shift) const {
  Matrix candidates(kTempoCount, kTempoValues);
  for (size_t number = 0; number < kTempoCount; ++number) {
    const double lag = frames_per_minute / TempoAt(static_cast<double>(number) - shift);
    auto value = candidates.row(number).begin();
    for (size_t row = 0; row < Pulse::kRows; ++row) {
      for (const double beats : kLagMultiples)
        *value++ = 3 * Interpolated(pulse.correlation.row(row), beats * lag);
      for (const double times : kRateMultiples)
        *value++ = Interpolated(pulse.spectrum.row(row), times * Pulse::kFftFrames / lag);
    }
    const auto octaves = static_cast<float>(std::log2(TempoAt(number) / 128));
    *value++ = 2 * octaves;
    *value++ = 2 * octaves * octaves;
    for (const float kind : style) {
      *value++ = kind;
      *value++ = kind * octaves;
    }
  }
  return candidates;
}

double TraitEvidence::Refined(double bpm) const {
  // Two percent to either side, in fortieths of one.
  constexpr int kSteps = 80;
  std::pair<float, double> best(-INFINITY, bpm);
  for (int step = -kSteps; step <= kSteps; ++step) {
    const double tempo = bpm * (1 + 0.02 * step / kSteps);
    float sum = 0;
    for (int beats = 1; beats * 1.03 * frames_per_minute / bpm < Pulse::kLags - 1; ++beats)
      sum +=
          Interpolated(pulse.correlation.row(Pulse::kRows - 1), beats * frames_per_minute / tempo);
    if (sum > best.first) best = {sum, tempo};
  }
  return best.second;
}

}  // namespace akin
