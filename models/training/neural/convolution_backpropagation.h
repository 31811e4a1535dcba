#pragma once

#include "models/neural/convolutional_network.h"
#include "models/training/neural/backpropagation.h"

namespace akin {

// The convolutions' layers, and then the dense ones.
std::vector<Layer*> LayersOf(ConvolutionalNetwork& network);

// Backpropagation, through convolutions too. For one thread.
class ConvolutionBackpropagation {
 public:
  // `network` must outlive this, and may change between batches.
  explicit ConvolutionBackpropagation(const ConvolutionalNetwork& network)
      : network_(network), dense_(network.dense) {}

  // `windows` must stay valid until Backward has run.
  const Matrix& Forward(MatrixView windows);
  // Sets `gradient`, given the loss's slope at each output.
  void Backward(Matrix slopes, ConvolutionalNetwork& gradient);

 private:
  const ConvolutionalNetwork& network_;
  Backpropagation dense_;
  MatrixView windows_{};
  std::vector<Matrix> outputs_;
  Matrix pooled_;
  // At the output of the convolution at hand, and at its input.
  Matrix slopes_;
  Matrix input_slopes_;
};

}  // namespace akin
