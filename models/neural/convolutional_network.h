#pragma once

#include <vector>

#include "models/neural/convolution.h"

namespace akin {

// Convolutions, some of them pooled over the window, and then dense layers; also a gradient, which
// has the same shape.
struct ConvolutionalNetwork {
  Grid window;
  std::vector<Convolution> convolutions;
  Network dense;

  // Of the input of a convolution, or with their count, of the last one's output.
  Grid GridBefore(size_t convolution) const;
  size_t pooled_count() const;

  // From windows x (frames × bands), without gaps between rows, to the inputs of `dense`. Leaves
  // each convolution's output in `outputs`.
  Matrix Pooled(MatrixView windows, std::vector<Matrix>& outputs) const;
  Matrix Apply(MatrixView windows) const;
  // See Layer.
  void Freeze();
};

// The same values as a batch with one channel.
inline MatrixView AsOneChannel(MatrixView windows) {
  return {windows.data, windows.rows * windows.cols, 1, 1};
}

}  // namespace akin
