#pragma once

#include "models/features/statistics.h"

namespace akin {

// How the onsets of a sound repeat. Each row is of one group of bands, and the last of all.
struct Pulse {
  static constexpr size_t kRows = 6;
  static constexpr size_t kLags = 400;
  static constexpr size_t kFftFrames = 1024;

  // From log-mel spectrograms of at least 16 bands, in stretches of up to 500 frames.
  static Pulse Of(Excerpts mel);

  // Rows x kLags frames; 1 for what repeats exactly.
  Matrix correlation;
  // Rows x (kFftFrames / 2 + 1) rates: the logarithm of each one's magnitude, relative to the mean.
  Matrix spectrum;
};

// Between the values of a curve; 0 beyond its end.
inline float Interpolated(std::span<const float> curve, double position) {
  const auto below = static_cast<size_t>(position);
  if (below + 1 >= curve.size()) return 0;
  return curve[below] + static_cast<float>(position - below) * (curve[below + 1] - curve[below]);
}

}  // namespace akin
