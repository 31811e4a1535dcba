#include "models/features/statistics.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "models/features/mel.h"
#include "models/math/eigenvectors.h"
#include "models/math/fft.h"
#include "models/math/kernels.h"

namespace akin {
namespace {

using Values = std::vector<float>;

void Append(std::span<const float> values, Values& to) {
  to.insert(to.end(), values.begin(), values.end());
}

// Each frame less the one `lag` before it, within excerpts.
Matrix Changes(Excerpts excerpts, size_t lag) {
  Matrix changes;
  for (const Matrix& excerpt : excerpts) {
    for (size_t t = lag; t < excerpt.rows(); ++t) {
      changes.AppendRow(excerpt.row(t));
      AddScaled(excerpt.row(t - lag), -1, changes.row(changes.rows() - 1));
    }
  }
  return changes;
}

void AppendQuantiles(const Matrix& frames, std::initializer_list<double> rising_shares,
                     Values& to) {
  Matrix columns = Transpose(frames);
  for (size_t c = 0; c < columns.rows(); ++c) {
    const std::span<float> column = columns.row(c);
    auto from = column.begin();
    for (const double share : rising_shares) {
      const auto rank = column.begin() + static_cast<ptrdiff_t>(share * column.size());
      std::nth_element(from, rank, column.end());
      to.push_back(*rank);
      from = rank;
    }
  }
}

void AppendLogCovariance(const Matrix& frames, Values& to) {
  constexpr float kVarianceFloor = 1e-3F;
  CovarianceSum sum;
  sum.Add(frames);
  const Matrix logarithm = MapEigenvalues(sum.Covariance(), [](float value) {
    return std::log(std::fmax(value, 0.0F) + kVarianceFloor);
  });
  for (size_t r = 0; r < logarithm.rows(); ++r) Append(logarithm.row(r).subspan(r), to);
}

// The means of `size` adjacent columns.
Matrix Grouped(const Matrix& frames, size_t size) {
  Matrix groups(frames.rows(), frames.cols() / size);
  for (size_t t = 0; t < groups.rows(); ++t) {
    for (size_t c = 0; c < groups.cols() * size; ++c) groups(t, c / size) += frames(t, c) / size;
  }
  return groups;
}

// Rhythm is measured in windows of 8.2 s, padded to twice that so that lags do not wrap around.
constexpr size_t kRhythmFrames = 256;
constexpr size_t kRhythmFftSize = 2 * kRhythmFrames;

// Columns x bins: the mean power spectrum of each column, less its mean, per frame.
Matrix FluctuationPower(Excerpts excerpts) {
  Matrix power(excerpts.front().cols(), kRhythmFftSize / 2 + 1);
  AlignedVector<float> samples(kRhythmFftSize);
  ComplexNumbers bins(power.cols());
  Values magnitudes(power.cols());
  size_t frames = 0;
  for (const Matrix& excerpt : excerpts) {
    const Matrix columns = Transpose(excerpt);
    const size_t size = std::min(kRhythmFrames, excerpt.rows());
    const size_t windows = 1 + (excerpt.rows() - size + size / 2 - 1) / (size / 2);
    for (size_t w = 0; w < windows; ++w, frames += size) {
      const size_t begin = (excerpt.rows() - size) * w / std::max<size_t>(windows - 1, 1);
      for (size_t c = 0; c < columns.rows(); ++c) {
        const std::span<const float> column = columns.row(c).subspan(begin, size);
        const float mean = Sum(column) / size;
        std::ranges::fill(samples, 0);
        std::ranges::transform(column, samples.begin(), [&](float x) { return x - mean; });
        RealFft(samples, bins);
        Modulus(bins, magnitudes);
        AddSquares(magnitudes, 1, power.row(c));
      }
    }
  }
  Scale(1.0F / frames, power.values());
  return power;
}

// `reduce` over `count` ranges of `values` that grow geometrically from `first` to `last`.
template <typename Reduce>
void AppendGeometricBins(std::span<const float> values, double first, double last, int count,
                         const Reduce& reduce, Values& to) {
  const auto edge = [&](int i) {
    return static_cast<size_t>(std::round(first * std::pow(last / first, 1.0 * i / count)));
  };
  for (int i = 0; i < count; ++i) {
    to.push_back(reduce(values.subspan(edge(i), std::max<size_t>(edge(i + 1) - edge(i), 1))));
  }
}

// Bins of 15.6 Hz: about an octave each, from 94 Hz to 6.3 kHz.
constexpr std::array<size_t, 7> kOctaveEdges = {6, 16, 32, 64, 128, 240, 400};

// Each frame's log spectrum less its local mean, which leaves the partials.
Matrix FineStructure(const Matrix& magnitudes) {
  constexpr size_t kReach = 4;
  Matrix fine(magnitudes.rows(), kOctaveEdges.back());
  Values logs(fine.cols() + kReach);
  for (size_t t = 0; t < fine.rows(); ++t) {
    std::copy_n(magnitudes.row(t).begin(), logs.size(), logs.begin());
    LogMagnitude(0.01F, logs);
    float* out = fine.row(t).data();
#pragma omp simd
    for (size_t bin = kReach; bin < fine.cols(); ++bin) {
      float around = 0;
      for (size_t i = 0; i <= 2 * kReach; ++i) around += logs[bin - kReach + i];
      out[bin] = logs[bin] - around / (2 * kReach + 1);
    }
  }
  return fine;
}

// Frames x 12: how the partials from 190 Hz to 2.5 kHz fall on the pitch classes.
Matrix Chroma(const Matrix& fine) {
  constexpr size_t kFirstBin = 12;
  constexpr size_t kLastBin = 160;
  static const Matrix classes = [] {
    Matrix weights(kLastBin - kFirstBin, 12);
    for (size_t bin = kFirstBin; bin < kLastBin; ++bin) {
      const double semitone = 12 * std::log2(bin * 15.625 / 55);
      const auto below = static_cast<size_t>(semitone);
      const double scale = std::sqrt(12.0 / bin);
      weights(bin - kFirstBin, below % 12) = scale * (below + 1 - semitone);
      weights(bin - kFirstBin, (below + 1) % 12) = scale * (semitone - below);
    }
    return weights;
  }();
  return Multiply(Plain(fine.view().Cols(kFirstBin, kLastBin)), Plain(classes));
}

}  // namespace

Values MeansAndDeviations(Excerpts frames) {
  const Matrix all = JoinRows(frames);
  Values values = ColumnMeans(all);
  Values deviations = ColumnDeviations(all);
  LogMagnitude(0.02F, deviations);
  Append(deviations, values);
  return values;
}

Values TimbreStatistics(Excerpts mel) {
  std::vector<Matrix> cepstra;
  for (const Matrix& excerpt : mel) cepstra.push_back(Cepstra(excerpt, 20));
  Values values;
  AppendQuantiles(Grouped(JoinRows(mel), 2), {0.1, 0.5, 0.9}, values);
  AppendLogCovariance(JoinRows(cepstra), values);
  AppendLogCovariance(Changes(cepstra, 2), values);
  return values;
}

Values RhythmStatistics(Excerpts mel) {
  std::vector<Matrix> levels;
  std::vector<Matrix> onsets;
  for (const Matrix& excerpt : mel) {
    levels.push_back(Grouped(excerpt, 5));
    Matrix rises = Changes({&excerpt, 1}, 1);
    for (float& rise : rises.values()) rise = std::fmax(rise, 0.0F);
    onsets.push_back(Grouped(rises, 10));
  }
  Values values;
  const Matrix power = FluctuationPower(levels);
  for (size_t c = 0; c < power.rows(); ++c) {
    // From 0.5 to 15.6 Hz.
    AppendGeometricBins(
        power.row(c), 8, 256, 20,
        [](std::span<const float> bins) { return std::log(Sum(bins) / bins.size() + 1e-3F); },
        values);
  }
  const Matrix onset_power = FluctuationPower(onsets);
  for (size_t c = 0; c < onset_power.rows(); ++c) {
    Values correlation = Autocorrelation(onset_power.row(c));
    const float at_no_lag = correlation.front() + 1e-3F;
    for (float& value : correlation) value /= at_no_lag;
    // From 0.13 to 4 s: finely for the tempo, and coarsely for regularity at any tempo.
    for (const int count : {20, 4}) {
      AppendGeometricBins(
          correlation, 4, 128, count,
          [](std::span<const float> lags) { return std::ranges::max(lags); }, values);
    }
  }
  for (const size_t lag : {1, 3}) {
    Values quantiles;
    AppendQuantiles(Changes(levels, lag), {0.02, 0.2, 0.5, 0.8, 0.98}, quantiles);
    for (const float quantile : quantiles) values.push_back(std::asinh(quantile / 0.1F));
  }
  return values;
}

Values HarmonyStatistics(Excerpts magnitudes) {
  constexpr std::array<size_t, 5> kLags = {0, 2, 4, 8, 16};
  constexpr size_t kOctaves = kOctaveEdges.size() - 1;
  Matrix persistence;
  Matrix intervals(kLags.size(), 12);
  for (const Matrix& excerpt : magnitudes) {
    const Matrix fine = FineStructure(excerpt);
    // Frames overlap by half, so every other one will do.
    for (size_t t = kLags.back(); t < fine.rows(); t += 2) {
      Values row;
      for (size_t octave = 0; octave < kOctaves; ++octave) {
        const size_t width = kOctaveEdges[octave + 1] - kOctaveEdges[octave];
        const auto part = [&](size_t frame) {
          return fine.row(frame).subspan(kOctaveEdges[octave], width);
        };
        for (const size_t lag : kLags) row.push_back(Dot(part(t), part(t - lag)) / width);
      }
      persistence.AppendRow(row);
    }
    const Matrix chroma = Chroma(fine);
    for (size_t l = 0; l < kLags.size(); ++l) {
      const Matrix pairs = Multiply(Transposed(chroma.view().Rows(kLags[l], chroma.rows())),
                                    Plain(chroma.view().Rows(0, chroma.rows() - kLags[l])));
      for (size_t from = 0; from < 12; ++from) {
        for (size_t step = 0; step < 12; ++step)
          intervals(l, step) += pairs(from, (from + step) % 12);
      }
    }
  }
  Values values = MeansAndDeviations({&persistence, 1});
  for (size_t i = 0; i < persistence.cols(); ++i) values[i] = std::asinh(values[i] / 0.02F);
  Scale(1 / (intervals(0, 0) + 1), intervals.values());
  Append(intervals.values().subspan(1), values);
  return values;
}

}  // namespace akin
