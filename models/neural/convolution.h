#pragma once

#include <functional>

#include "models/neural/network.h"

// A batch of windows is one matrix. It has a row for each place, by window, then frame, then band,
// and a column for each channel.

namespace akin {

struct Grid {
  size_t frames = 1;
  size_t bands = 1;

  size_t places() const { return frames * bands; }
};

// One layer, applied to a patch around every place that the stride selects. model.proto gives the
// padding.
struct Convolution {
  // Rectified. Its inputs are by frame, then band, then channel.
  Layer layer;
  Grid kernel;
  Grid stride;
  // Whether each channel's mean and maximum over a window go on to the dense layers.
  bool is_pooled = false;

  size_t channel_count() const { return layer.bias.size(); }
  Grid OutputGrid(Grid input) const;

  void Apply(MatrixView inputs, Grid grid, Matrix& outputs) const;

  // Calls `visit` with one run of the output's rows after another: the first one's number, and the
  // patch of each. A run is short enough to stay in the cache.
  void ForEachRun(MatrixView inputs, Grid grid,
                  const std::function<void(size_t first, Matrix& patches)>& visit) const;
  // The reverse: adds each value of a run's patches to the input that it stands for.
  void AddPatches(const Matrix& patches, size_t first, Grid grid, Matrix& inputs) const;
};

}  // namespace akin
