#include "models/features/filter_cascade.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "models/math/kernels.h"

namespace akin {
namespace {

using std::numbers::pi;

constexpr size_t kBlock = 4096;
// From this level on, a block spans 2^17 samples of the full rate, enough for every wavelet.
constexpr int kLastLevel = 5;
constexpr double kMarginWidths = 4;

size_t DivideRoundingUp(size_t count, int shift) {
  return (count + (size_t{1} << shift) - 1) >> shift;
}

AKIN_VECTOR_LOOPS void Weigh(const Complex* from, std::span<const float> weights, Complex* to) {
  const auto* in = reinterpret_cast<const float*>(from);
  auto* out = reinterpret_cast<float*>(to);
#pragma omp simd
  for (size_t i = 0; i < weights.size(); ++i) out[i] = weights[i] * in[i];
}

AKIN_VECTOR_LOOPS void AddWeighed(const Complex* from, std::span<const float> weights,
                                  Complex* to) {
  const auto* in = reinterpret_cast<const float*>(from);
  auto* out = reinterpret_cast<float*>(to);
#pragma omp simd
  for (size_t i = 0; i < weights.size(); ++i) out[i] += weights[i] * in[i];
}

}  // namespace

void ReadMirrored(std::span<const float> signal, ptrdiff_t begin, std::span<float> out) {
  const ptrdiff_t size = std::ssize(signal);
  ptrdiff_t phase = (begin % (2 * size) + 2 * size) % (2 * size);
  while (!out.empty()) {
    const ptrdiff_t count = std::min(std::ssize(out), size - phase % size);
    if (phase < size) {
      std::copy_n(signal.begin() + phase, count, out.begin());
    } else {
      std::copy_n(signal.rbegin() + (phase - size), count, out.begin());
    }
    out = out.subspan(count);
    phase = (phase + count) % (2 * size);
  }
}

FilterCascade::FilterCascade(int input_level, std::span<const Wavelet> wavelets) {
  for (int level = input_level; !wavelets.empty();) {
    const bool is_last = level >= kLastLevel;
    const size_t block = is_last ? kBlock >> (level - kLastLevel) : kBlock;
    Stage& stage = stages_.emplace_back(Stage{block, block / (is_last ? 8 : 16), {}});
    for (; !wavelets.empty(); wavelets = wavelets.subspan(1)) {
      const Wavelet& wavelet = wavelets.front();
      if (!is_last && kMarginWidths * wavelet.width > std::ldexp(stage.margin, level)) break;
      output_levels_.push_back(std::max(wavelet.level(), level));
      stage.filters.push_back(Sample([&](double frequency) { return wavelet.Response(frequency); },
                                     wavelet.lowest_frequency(), wavelet.highest_frequency(), block,
                                     level, output_levels_.back() - level));
    }
    if (wavelets.empty()) break;

    // The low-pass is flat up to half of the new Nyquist frequency, where the remaining wavelets
    // lie, and has died away at that frequency itself.
    const Wavelet& next = wavelets.front();
    const auto room = static_cast<int>(std::log2(pi / 2 / next.highest_frequency()));
    const int next_level = std::min({room, next.level(), level + 3, kLastLevel});
    const double nyquist = std::ldexp(pi, -next_level);
    const auto low_pass = [&](double frequency) {
      return std::erfc((std::abs(frequency) / nyquist - 0.75) * 11) / 2;
    };
    stage.filters.push_back(Sample(low_pass, -nyquist, nyquist, block, level, next_level - level));
    level = next_level;
  }
}

FilterCascade::Filter FilterCascade::Sample(const std::function<double(double)>& response,
                                            double lowest, double highest, size_t block, int level,
                                            int decimation) {
  const double bin_width = 2 * pi / std::ldexp(block, level);
  const size_t folded_size = block >> decimation;
  Filter filter{decimation, {}};
  const auto first = static_cast<ptrdiff_t>(std::ceil(lowest / bin_width));
  // The first lap sets every folded bin, so they need no clearing.
  const ptrdiff_t lap_end = first + static_cast<ptrdiff_t>(folded_size);
  for (ptrdiff_t bin = first; bin < lap_end || bin * bin_width <= highest; ++bin) {
    // Both sizes are powers of two, so the mask also wraps negative bins.
    const size_t to_bin = bin & (folded_size - 1);
    if (bin == first || bin == lap_end || to_bin == 0) {
      filter.runs.push_back({bin & (block - 1), to_bin, bin >= lap_end, {}});
    }
    const double weight = bin * bin_width <= highest ? response(bin * bin_width) / block : 0;
    std::vector<float>& weights = filter.runs.back().weights;
    weights.insert(weights.end(), 2, static_cast<float>(weight));
  }
  return filter;
}

void FilterCascade::Apply(std::span<const float> signal,
                          std::vector<std::vector<float>>& moduli) const {
  if (moduli.size() < output_levels_.size()) moduli.resize(output_levels_.size());
  std::span<std::vector<float>> left = std::span(moduli).first(output_levels_.size());
  std::vector<float> input;
  for (const Stage& stage : stages_) {
    const size_t count = stage.filters.size() - (&stage == &stages_.back() ? 0 : 1);
    std::vector<float> low_passed;
    ApplyStage(stage, signal, left.first(count), low_passed);
    left = left.subspan(count);
    input = std::move(low_passed);
    signal = input;
  }
}

void FilterCascade::ApplyStage(const Stage& stage, std::span<const float> signal,
                               std::span<std::vector<float>> moduli,
                               std::vector<float>& low_passed) {
  thread_local AlignedVector<float> samples(kBlock);
  thread_local AlignedVector<Complex> bins(kBlock);
  thread_local AlignedVector<Complex> folded(kBlock);
  thread_local AlignedVector<Complex> filtered(kBlock);
  const size_t hop = stage.block - 2 * stage.margin;
  for (size_t begin = 0; begin < signal.size(); begin += hop) {
    ReadMirrored(signal, static_cast<ptrdiff_t>(begin) - static_cast<ptrdiff_t>(stage.margin),
                 std::span(samples).first(stage.block));
    RealFft(stage.block, samples, bins);
    CompleteSpectrum(stage.block, bins);
    for (size_t f = 0; f < stage.filters.size(); ++f) {
      const int shift = stage.filters[f].decimation;
      for (const Run& run : stage.filters[f].runs) {
        if (run.adds) {
          AddWeighed(&bins[run.from_bin], run.weights, &folded[run.to_bin]);
        } else {
          Weigh(&bins[run.from_bin], run.weights, &folded[run.to_bin]);
        }
      }
      InverseFft(stage.block >> shift, folded, filtered);

      std::vector<float>& output = f < moduli.size() ? moduli[f] : low_passed;
      output.resize(DivideRoundingUp(signal.size(), shift));
      const size_t count = std::min(hop >> shift, output.size() - (begin >> shift));
      const std::span<const Complex> valid =
          std::span(filtered).subspan(stage.margin >> shift, count);
      const std::span<float> target = std::span(output).subspan(begin >> shift, count);
      if (f < moduli.size()) {
        Modulus(valid, target);
      } else {
        std::ranges::transform(valid, target.begin(), [](const Complex& z) { return z.real(); });
      }
    }
  }
}

}  // namespace akin
