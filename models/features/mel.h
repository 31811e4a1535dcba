#pragma once

#include <functional>
#include <span>
#include <vector>

#include "common/status.h"
#include "models/math/banded_matrix.h"

namespace akin {
namespace v1 {
class MelSettings;
}

// Frames and bands are those of the mcRBM paper, section 3.2; rate and range are Yaafe's defaults.
struct MelSettings {
  int sample_rate_hz = 16000;
  size_t frame_samples = 1024;
  size_t hop_samples = 512;
  size_t band_count = 40;
  float low_hz = 130;
  float high_hz = 6854;
  // Our choice: 55 dB below white noise at the level of a Sound, which hides dither and the holes
  // that codecs leave.
  float floor = 0.003F;

  bool operator==(const MelSettings&) const = default;

  static absl::StatusOr<MelSettings> FromProto(const v1::MelSettings& proto);
  void ToProto(v1::MelSettings& proto) const;
};

// Immutable, so thread-safe.
class MelSpectrogram {
 public:
  explicit MelSpectrogram(const MelSettings& settings);

  const MelSettings& settings() const { return settings_; }

  // From samples at kSampleRateHz: frames x bands, of every frame that fits.
  Matrix Compute(std::span<const float> samples) const;
  // The same, before the floor and the logarithm.
  Matrix LinearBands(std::span<const float> samples) const;
  // What the bands are taken of: frames x (frame_samples / 2 + 1) bins.
  Matrix Magnitudes(std::span<const float> samples) const;

 private:
  // Calls `take` with the magnitudes of a few frames after another, which thus stay in the cache.
  void ForEachRun(std::span<const float> samples,
                  const std::function<void(MatrixView)>& take) const;

  MelSettings settings_;
  std::vector<float> window_;
  // The weights of each sum to 1.
  BandedMatrix bands_;
};

// The blocks of a spectrogram, each a row of `block_frames` frames, without copying them.
MatrixView Blocks(const Matrix& spectrogram, size_t block_frames, size_t hop_frames);

// The first `count` cepstral coefficients of each frame, by the orthonormal DCT-II.
Matrix Cepstra(const Matrix& spectrogram, size_t count);

}  // namespace akin
