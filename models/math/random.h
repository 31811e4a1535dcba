#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

namespace akin {

// SplitMix64. The standard distributions differ between libraries, and a seed must mean the same
// everywhere. Trainers derive a stream from the seed and a step number, so that a checkpoint needs
// no generator state.
class Random {
 public:
  explicit Random(uint64_t seed, uint64_t stream = 0) : state_(Mix(Mix(seed + 1) ^ stream)) {}

  uint64_t Next() { return Mix(state_ += 0x9E3779B97F4A7C15); }
  // In [0, count).
  size_t Below(size_t count) { return static_cast<size_t>(Uniform() * count); }
  // The number of an item, given the running sums of their weights.
  size_t Weighted(const std::vector<double>& sums) {
    return std::ranges::lower_bound(sums, Uniform() * sums.back()) - sums.begin();
  }
  // In [0, 1).
  double Uniform() { return static_cast<double>(Next() >> 11) * 0x1p-53; }
  double Between(double low, double high) { return low + (high - low) * Uniform(); }
  bool Chance(double probability) { return Uniform() < probability; }

  float Normal() {
    const float radius = std::sqrt(-2 * std::log(static_cast<float>(1 - Uniform())));
    return radius * std::cos(static_cast<float>(2 * std::numbers::pi * Uniform()));
  }
  void FillNormal(float deviation, std::span<float> values) {
    for (float& value : values) value = deviation * Normal();
  }

  template <typename T>
  void Shuffle(std::vector<T>& items) {
    for (size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[Below(i)]);
  }

 private:
  static uint64_t Mix(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
    return x ^ (x >> 31);
  }

  uint64_t state_;
};

}  // namespace akin
