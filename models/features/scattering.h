#pragma once

#include <span>
#include <vector>

#include "models/features/filter_cascade.h"
#include "models/math/matrix.h"
#include "models/sound/sound.h"

namespace akin {

// Windows of 370 ms at half overlap.
inline constexpr size_t kScatteringHopSamples = 4096;
// A band limit that keeps all 525 paths.
inline constexpr float kFullBandHz = kSampleRateHz / 2.0F;

// Time scattering up to the second order, as in the bottleneck paper, section 3.2: two transforms
// side by side, whose first layers have eight wavelets an octave (433 paths) and one (92 paths).
// Time and memory are linear in the signal, whose length a Sound bounds. Immutable, so thread-safe.
class Scattering {
 public:
  // One output column.
  struct Path {
    int per_octave;
    // Numbers of the wavelets in their banks; -1 where the path has ended before.
    int first;
    int second;
  };

  // Leaves out the paths whose first wavelet is centred above `band_limit_hz`.
  explicit Scattering(float band_limit_hz = kFullBandHz);

  const std::vector<Path>& paths() const { return paths_; }

  // Frames x paths, of plain averages. Frame t is centred on sample t × kScatteringHopSamples.
  Matrix Coefficients(std::span<const float> samples) const;
  // The same, with each second-order path divided by its parent, and then logged.
  Matrix LogCoefficients(std::span<const float> samples) const;

 private:
  struct Transform {
    AlignedVector<float> order_zero_window;
    FilterCascade first_layer;
    std::vector<FilterCascade> second_layers;
  };

  std::vector<Transform> transforms_;
  std::vector<AlignedVector<float>> windows_by_level_;
  std::vector<Path> paths_;
};

}  // namespace akin
