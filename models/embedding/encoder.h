#pragma once

#include <span>

#include "models/features/mel.h"
#include "models/neural/convolutional_network.h"

namespace akin {
namespace v1 {
class Encoder;
}

// From a log-mel spectrogram to the bottleneck features of each few seconds.
struct Encoder {
  MelSpectrogram mel;
  Standardiser band_scaling;
  ConvolutionalNetwork network;

  static absl::StatusOr<Encoder> FromProto(const v1::Encoder& proto);
  void ToProto(v1::Encoder& proto) const;

  size_t feature_count() const { return network.dense.output_count(); }

  // Windows x features, from the spectrograms of a sound's excerpts, none of them empty. Windows
  // are spread evenly over an excerpt, as many as cover it best; a shorter one is heard in a loop.
  Matrix Features(std::span<const Matrix> spectrograms) const;
};

}  // namespace akin
