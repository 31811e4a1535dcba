#include "models/features/scattering.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "models/math/kernels.h"

namespace akin {
namespace {

constexpr int kHopLevel = 12;
static_assert(kScatteringHopSamples == 1 << kHopLevel);

// ScatNet's floors. That of a ratio is 64 times the other, the gain that its decimation leaves in.
constexpr float kFloor = 0x1p-20F;
constexpr float kRatioFloor = 64 * kFloor;

// A Gaussian over every 2^level-th sample that sums to 1. Its peak is at half its size, and each
// half is filled up to whole cache lines.
AlignedVector<float> AveragingWindow(double width, int level) {
  const double deviation = std::ldexp(width, -level);
  const auto reach = static_cast<int>(std::ceil(3.5 * deviation));
  const int half = reach / 16 * 16 + 16;
  AlignedVector<float> window(2 * static_cast<size_t>(half));
  for (int i = -reach; i <= reach; ++i)
    window[half + i] = std::exp(-std::pow(i / deviation, 2) / 2);
  Scale(1 / Sum(window), window);
  return window;
}

void Average(std::span<const float> signal, int level, std::span<const float> window,
             std::span<float> frames) {
  for (size_t t = 0; t < frames.size(); ++t) {
    const ptrdiff_t begin =
        static_cast<ptrdiff_t>(t << (kHopLevel - level)) - std::ssize(window) / 2;
    frames[t] = Dot(window, MirroredPart(signal, begin, window.size()));
  }
}

}  // namespace

Scattering::Scattering(float band_limit_hz) {
  // Each order is averaged by the low-pass of the bank that follows it.
  for (int level = 0; level <= kHopLevel; ++level) {
    windows_by_level_.push_back(AveragingWindow(LowPassWidth(1), level));
  }
  const std::vector<Wavelet> second_bank = WaveletBank(1, WaveletShape::kMorlet);
  for (const int per_octave : {8, 1}) {
    const std::vector<Wavelet> bank = WaveletBank(per_octave, WaveletShape::kGabor);
    const auto kept = std::ranges::find_if(bank, [&](const Wavelet& wavelet) {
      return wavelet.centre * kSampleRateHz / (2 * std::numbers::pi) <= band_limit_hz;
    });
    Transform& transform = transforms_.emplace_back(Transform{
        AveragingWindow(LowPassWidth(per_octave), 0), FilterCascade(0, {kept, bank.end()}), {}});
    paths_.push_back({per_octave, -1, -1});
    for (auto parent = kept; parent != bank.end(); ++parent) {
      const auto first = static_cast<int>(parent - bank.begin());
      paths_.push_back({per_octave, first, -1});
      // An envelope has nothing to offer above its wavelet's bandwidth.
      const auto children = std::ranges::find_if(
          second_bank, [&](const Wavelet& child) { return child.centre < parent->bandwidth(); });
      for (auto child = children; child != second_bank.end(); ++child) {
        paths_.push_back({per_octave, first, static_cast<int>(child - second_bank.begin())});
      }
      transform.second_layers.emplace_back(transform.first_layer.output_level(parent - kept),
                                           std::span(children, second_bank.end()));
    }
  }
}

Matrix Scattering::Coefficients(std::span<const float> samples) const {
  Matrix by_path(paths_.size(),
                 (samples.size() + kScatteringHopSamples - 1) / kScatteringHopSamples);
  size_t path = 0;
  const auto emit = [&](std::span<const float> signal, int level) {
    Average(signal, level, windows_by_level_[level], by_path.row(path++));
  };
  // Kept between calls: fresh megabytes would cost a page fault every 4 KiB.
  thread_local AlignedVector<float> first_storage;
  thread_local AlignedVector<float> second_storage;
  for (const Transform& transform : transforms_) {
    Average(samples, 0, transform.order_zero_window, by_path.row(path++));
    const auto envelopes = transform.first_layer.Apply(samples, first_storage);
    for (size_t parent = 0; parent < transform.second_layers.size(); ++parent) {
      emit(envelopes[parent], transform.first_layer.output_level(parent));
      const FilterCascade& second_layer = transform.second_layers[parent];
      const auto modulations = second_layer.Apply(envelopes[parent], second_storage);
      for (size_t child = 0; child < modulations.size(); ++child) {
        emit(modulations[child], second_layer.output_level(child));
      }
    }
  }
  return Transpose(by_path);
}

Matrix Scattering::LogCoefficients(std::span<const float> samples) const {
  Matrix frames = Coefficients(samples);
  for (size_t t = 0; t < frames.rows(); ++t) {
    float parent = 0;
    for (size_t path = 0; path < paths_.size(); ++path) {
      float& value = frames(t, path);
      if (paths_[path].second < 0) {
        parent = value;
      } else {
        value = value / (parent + kFloor) + (kRatioFloor - kFloor);
      }
    }
  }
  LogMagnitude(kFloor, frames.values());
  return frames;
}

}  // namespace akin
