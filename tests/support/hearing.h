#pragma once

#include <algorithm>
#include <cmath>

#include "models/audio/decode.h"
#include "models/features/mel.h"
#include "models/math/kernels.h"
#include "tests/support/synthetic_audio.h"

namespace akin {

inline double HeardSeconds(const Sound& sound) {
  return static_cast<double>(Joined(sound.excerpts).size()) / kSampleRateHz;
}

// The pitch of a tone, from its zero crossings.
inline double PitchHz(const Samples& samples) {
  double crossings = 0;
  for (size_t i = 1; i < samples.size(); ++i) crossings += samples[i - 1] < 0 && samples[i] >= 0;
  return crossings * kSampleRateHz / samples.size();
}

// The correlation of two sounds' spectrograms below 3 kHz, at the best of a few frames' lag: near 1
// for the same music in any encoding.
inline double Likeness(const Samples& a, const Samples& b) {
  const MelSpectrogram mel({.high_hz = 3000, .floor = 0.3F});
  Matrix x = mel.Compute(a);
  Matrix y = mel.Compute(b);
  for (Matrix* m : {&x, &y}) AddToRows(ColumnMeans(*m), -1, *m);
  const size_t size = (std::min(x.rows(), y.rows()) - 3) * x.cols();
  double best = 0;
  for (int lag = -3; lag <= 3; ++lag) {
    const auto u = x.values().subspan(std::max(lag, 0) * x.cols(), size);
    const auto v = y.values().subspan(std::max(-lag, 0) * x.cols(), size);
    best = std::fmax(best, Dot(u, v) / std::sqrt(Dot(u, u) * Dot(v, v)));
  }
  return best;
}

}  // namespace akin
