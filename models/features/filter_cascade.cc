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
// Runs are made of whole vectors, which do not straddle cache lines.
constexpr ptrdiff_t kBinsInLine = 16;

size_t DivideRoundingUp(size_t count, int shift) {
  return (count + (size_t{1} << shift) - 1) >> shift;
}

AKIN_VECTOR_LOOPS void Weigh(const ComplexNumbers& from, size_t from_bin,
                             std::span<const float> weights, bool adds, ComplexNumbers& to,
                             size_t to_bin) {
  for (const auto part : {&ComplexNumbers::real, &ComplexNumbers::imaginary}) {
    const float* in = &(from.*part)[from_bin];
    float* out = &(to.*part)[to_bin];
    if (adds) {
#pragma omp simd
      for (size_t i = 0; i < weights.size(); ++i) out[i] += weights[i] * in[i];
      continue;
    }
#pragma omp simd
    for (size_t i = 0; i < weights.size(); ++i) out[i] = weights[i] * in[i];
  }
}

}  // namespace

std::span<const float> MirroredPart(std::span<const float> signal, ptrdiff_t begin, size_t length) {
  if (begin >= 0 && begin + length <= signal.size()) return signal.subspan(begin, length);
  thread_local AlignedVector<float> copy;
  if (copy.size() < length) copy.resize(length);
  std::span<float> out = std::span(copy).first(length);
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
  return std::span(copy).first(length);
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
    stage.filters.back().is_low_pass = true;
    level = next_level;
  }
}

FilterCascade::Filter FilterCascade::Sample(const std::function<double(double)>& response,
                                            double lowest, double highest, size_t block, int level,
                                            int decimation) {
  const double bin_width = 2 * pi / std::ldexp(block, level);
  const size_t folded_size = block >> decimation;
  Filter filter{decimation, {}};
  const auto first = static_cast<ptrdiff_t>(std::ceil(lowest / bin_width)) & -kBinsInLine;
  // The first lap sets every folded bin, so they need no clearing.
  const ptrdiff_t lap_end = first + static_cast<ptrdiff_t>(folded_size);
  for (ptrdiff_t bin = first; bin < lap_end || (bin & -kBinsInLine) * bin_width <= highest; ++bin) {
    // Both sizes are powers of two, so the mask also wraps negative bins.
    const size_t to_bin = bin & (folded_size - 1);
    if (bin == first || bin == lap_end || to_bin == 0) {
      filter.runs.push_back({bin & (block - 1), to_bin, bin >= lap_end, {}});
    }
    const double frequency = bin * bin_width;
    filter.runs.back().weights.push_back(
        frequency >= lowest && frequency <= highest ? response(frequency) / block : 0);
  }
  return filter;
}

std::vector<std::span<const float>> FilterCascade::Apply(std::span<const float> signal,
                                                         AlignedVector<float>& storage) const {
  // Each output starts on a cache line.
  std::vector<std::pair<size_t, size_t>> starts_and_sizes;
  size_t end = 0;
  size_t input_size = signal.size();
  for (const Stage& stage : stages_) {
    for (const Filter& filter : stage.filters) {
      const size_t size = DivideRoundingUp(input_size, filter.decimation);
      starts_and_sizes.emplace_back(end, size);
      end += size / kBinsInLine * kBinsInLine + kBinsInLine;
      if (filter.is_low_pass) input_size = size;
    }
  }
  if (storage.size() < end) storage.resize(end);

  std::vector<std::span<const float>> moduli;
  auto place = starts_and_sizes.begin();
  for (const Stage& stage : stages_) {
    std::vector<std::span<float>> outputs;
    for (const Filter& filter : stage.filters) {
      const auto [start, size] = *place++;
      outputs.emplace_back(&storage[start], size);
      if (!filter.is_low_pass) moduli.emplace_back(outputs.back());
    }
    ApplyStage(stage, signal, outputs);
    signal = outputs.back();
  }
  return moduli;
}

void FilterCascade::ApplyStage(const Stage& stage, std::span<const float> signal,
                               std::span<const std::span<float>> outputs) {
  thread_local ComplexNumbers bins(kBlock);
  thread_local ComplexNumbers folded(kBlock);
  thread_local ComplexNumbers filtered(kBlock);
  const size_t hop = stage.block - 2 * stage.margin;
  for (size_t begin = 0; begin < signal.size(); begin += hop) {
    RealFft(MirroredPart(signal, static_cast<ptrdiff_t>(begin - stage.margin), stage.block), bins);
    CompleteSpectrum(stage.block, bins);
    for (size_t f = 0; f < stage.filters.size(); ++f) {
      const int shift = stage.filters[f].decimation;
      for (const Run& run : stage.filters[f].runs)
        Weigh(bins, run.from_bin, run.weights, run.adds, folded, run.to_bin);
      InverseFft(stage.block >> shift, folded, filtered);

      const std::span<float> target = outputs[f].subspan(
          begin >> shift, std::min(hop >> shift, outputs[f].size() - (begin >> shift)));
      if (stage.filters[f].is_low_pass) {
        std::copy_n(&filtered.real[stage.margin >> shift], target.size(), target.begin());
      } else {
        Modulus(filtered, target, stage.margin >> shift);
      }
    }
  }
}

}  // namespace akin
