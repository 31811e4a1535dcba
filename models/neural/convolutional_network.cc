#include "models/neural/convolutional_network.h"

#include "models/math/kernels.h"

namespace akin {
namespace {

// Both start at zero, below which no rectified value lies.
AKIN_VECTOR_LOOPS void PoolChannels(MatrixView places, float* means, float* maxima) {
  const float share = 1.0F / places.rows;
  for (size_t r = 0; r < places.rows; ++r) {
    const float* const row = places.row(r).data();
#pragma omp simd
    for (size_t c = 0; c < places.cols; ++c) {
      means[c] += share * row[c];
      maxima[c] = row[c] > maxima[c] ? row[c] : maxima[c];
    }
  }
}

}  // namespace

Grid ConvolutionalNetwork::GridBefore(size_t convolution) const {
  Grid grid = window;
  for (size_t i = 0; i < convolution; ++i) grid = convolutions[i].OutputGrid(grid);
  return grid;
}

size_t ConvolutionalNetwork::pooled_count() const {
  size_t count = 0;
  for (const Convolution& convolution : convolutions) {
    if (convolution.is_pooled) count += 2 * convolution.channel_count();
  }
  return count;
}

Matrix ConvolutionalNetwork::Pooled(MatrixView windows, std::vector<Matrix>& outputs) const {
  outputs.resize(convolutions.size());
  Matrix pooled(windows.rows, pooled_count());
  size_t column = 0;
  for (size_t i = 0; i < convolutions.size(); ++i) {
    convolutions[i].Apply(i == 0 ? AsOneChannel(windows) : outputs[i - 1].view(), GridBefore(i),
                          outputs[i]);
    if (!convolutions[i].is_pooled) continue;
    const size_t places = GridBefore(i + 1).places();
    const size_t channels = outputs[i].cols();
    for (size_t w = 0; w < windows.rows; ++w) {
      PoolChannels(outputs[i].view().Rows(w * places, (w + 1) * places), &pooled(w, column),
                   &pooled(w, column + channels));
    }
    column += 2 * channels;
  }
  return pooled;
}

Matrix ConvolutionalNetwork::Apply(MatrixView windows) const {
  // Bounds the memory of a long sound.
  constexpr size_t kWindowsAtOnce = 12;
  std::vector<Matrix> outputs;
  Matrix pooled;
  for (size_t first = 0; first < windows.rows; first += kWindowsAtOnce) {
    pooled.AppendRows(
        Pooled(windows.Rows(first, std::min(first + kWindowsAtOnce, windows.rows)), outputs));
  }
  return dense.Apply(pooled);
}

void ConvolutionalNetwork::Freeze() {
  for (Convolution& convolution : convolutions) convolution.layer.Freeze();
  dense.Freeze();
}

}  // namespace akin
