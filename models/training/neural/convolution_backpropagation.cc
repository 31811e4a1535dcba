#include "models/training/neural/convolution_backpropagation.h"

#include <algorithm>

#include "models/math/kernels.h"

namespace akin {
namespace {

// Of one window. `pooled_slopes` are those of the means, and then of the maxima. Of places that
// tie for a maximum, as in a steady sound, the first one takes its slope.
AKIN_VECTOR_LOOPS void ThroughPooling(MatrixView outputs, const float* maxima,
                                      std::span<float> pooled_slopes, float* slopes) {
  const float share = 1.0F / outputs.rows;
  float* const maximum_slopes = &pooled_slopes[outputs.cols];
  for (size_t r = 0; r < outputs.rows; ++r, slopes += outputs.cols) {
    const float* const row = outputs.row(r).data();
#pragma omp simd
    for (size_t c = 0; c < outputs.cols; ++c) {
      const float taken = row[c] == maxima[c] ? maximum_slopes[c] : 0;
      maximum_slopes[c] -= taken;
      slopes[c] += share * pooled_slopes[c] + taken;
    }
  }
}

// Also adds the slopes to those of the bias.
AKIN_VECTOR_LOOPS void ThroughRectifier(MatrixView outputs, float* slopes, float* bias_slopes) {
  for (size_t r = 0; r < outputs.rows; ++r, slopes += outputs.cols) {
    const float* const row = outputs.row(r).data();
#pragma omp simd
    for (size_t c = 0; c < outputs.cols; ++c) {
      slopes[c] = row[c] > 0 ? slopes[c] : 0;
      bias_slopes[c] += slopes[c];
    }
  }
}

void SetToZeros(const Matrix& like, Matrix& matrix) {
  matrix.Resize(like.rows(), like.cols());
  std::ranges::fill(matrix.values(), 0);
}

}  // namespace

std::vector<Layer*> LayersOf(ConvolutionalNetwork& network) {
  std::vector<Layer*> layers;
  layers.reserve(network.convolutions.size() + network.dense.layers.size());
  for (Convolution& convolution : network.convolutions) layers.push_back(&convolution.layer);
  for (Layer& layer : network.dense.layers) layers.push_back(&layer);
  return layers;
}

const Matrix& ConvolutionBackpropagation::Forward(MatrixView windows) {
  windows_ = windows;
  pooled_ = network_.Pooled(windows, outputs_);
  Random unused(0);
  return dense_.Forward(pooled_, 0, unused);
}

void ConvolutionBackpropagation::Backward(Matrix slopes, ConvolutionalNetwork& gradient) {
  dense_.Backward(std::move(slopes), gradient.dense);
  Matrix pooled_slopes = dense_.InputSlopes();
  size_t column = pooled_.cols();
  SetToZeros(outputs_.back(), slopes_);
  for (size_t i = outputs_.size(); i-- > 0;) {
    const Convolution& convolution = network_.convolutions[i];
    const size_t channels = convolution.channel_count();
    if (convolution.is_pooled) {
      column -= 2 * channels;
      const size_t places = network_.GridBefore(i + 1).places();
      for (size_t w = 0; w < windows_.rows; ++w) {
        ThroughPooling(outputs_[i].view().Rows(w * places, (w + 1) * places),
                       &pooled_(w, column + channels),
                       pooled_slopes.row(w).subspan(column, 2 * channels), &slopes_(w * places, 0));
      }
    }
    Layer& layer_slopes = gradient.convolutions[i].layer;
    std::ranges::fill(layer_slopes.weights.values(), 0);
    std::ranges::fill(layer_slopes.bias, 0);
    if (i > 0) SetToZeros(outputs_[i - 1], input_slopes_);
    const Grid grid = network_.GridBefore(i);
    convolution.ForEachRun(i == 0 ? AsOneChannel(windows_) : outputs_[i - 1].view(), grid,
                           [&](size_t first, Matrix& patches) {
                             const size_t end = first + patches.rows();
                             ThroughRectifier(outputs_[i].view().Rows(first, end),
                                              &slopes_(first, 0), layer_slopes.bias.data());
                             const MatrixView run = slopes_.view().Rows(first, end);
                             AddProduct(Transposed(run), Plain(patches), 1,
                                        layer_slopes.weights.values());
                             if (i == 0) return;
                             Multiply(Plain(run), Plain(convolution.layer.weights), patches);
                             convolution.AddPatches(patches, first, grid, input_slopes_);
                           });
    std::swap(slopes_, input_slopes_);
  }
}

}  // namespace akin
