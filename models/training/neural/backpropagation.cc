#include "models/training/neural/backpropagation.h"

#include <algorithm>
#include <cmath>

#include "models/math/kernels.h"

namespace akin {
namespace {

// Multiplies `slopes` by the activation's derivative, which the output tells. A unit that was
// dropped has the output 0, and so no slope.
AKIN_VECTOR_LOOPS void ThroughActivation(Activation activation, float kept_share,
                                         std::span<const float> outputs, std::span<float> slopes) {
  if (activation == Activation::kSigmoid) {
    for (size_t i = 0; i < slopes.size(); ++i)
      slopes[i] *= outputs[i] * (1 - outputs[i] * kept_share);
  } else if (activation == Activation::kRelu) {
    const float gain = 1 / kept_share;
    for (size_t i = 0; i < slopes.size(); ++i) slopes[i] *= outputs[i] > 0 ? gain : 0.0F;
  }
}

}  // namespace

std::vector<std::span<float>> TablesOf(Network& network) {
  std::vector<std::span<float>> tables;
  for (Layer& layer : network.layers)
    tables.insert(tables.end(), {layer.weights.values(), layer.bias});
  return tables;
}

Network Zeroed(Network network) {
  for (const std::span<float> table : TablesOf(network)) std::ranges::fill(table, 0);
  return network;
}

const Matrix& Backpropagation::Forward(MatrixView inputs, float dropout, Random& random) {
  inputs_ = inputs;
  kept_share_ = 1 - dropout;
  outputs_.resize(network_.layers.size());
  for (size_t i = 0; i < outputs_.size(); ++i) {
    const Layer& layer = network_.layers[i];
    layer.Apply(i == 0 ? inputs : outputs_[i - 1].view(), outputs_[i]);
    if (layer.activation != Activation::kLinear) DropOut(dropout, random, outputs_[i].values());
  }
  return outputs_.back();
}

void Backpropagation::Backward(Matrix slopes, Network& gradient) {
  for (size_t i = outputs_.size(); i-- > 0;) {
    const Layer& layer = network_.layers[i];
    ThroughActivation(layer.activation, kept_share_, outputs_[i].values(), slopes.values());
    Multiply(Transposed(slopes), Plain(i == 0 ? inputs_ : outputs_[i - 1].view()),
             gradient.layers[i].weights);
    gradient.layers[i].bias = ColumnMeans(slopes);
    Scale(slopes.rows(), gradient.layers[i].bias);
    if (i > 0) slopes = Multiply(Plain(slopes), Plain(layer.weights));
  }
  first_slopes_ = std::move(slopes);
}

Matrix Backpropagation::InputSlopes() const {
  return Multiply(Plain(first_slopes_), Plain(network_.layers.front().weights));
}

AKIN_VECTOR_LOOPS void DropOut(float probability, Random& random, std::span<float> values) {
  if (probability <= 0) return;
  const auto threshold = static_cast<uint32_t>(probability * 0x1p32);
  const auto start = static_cast<uint32_t>(random.Next());
  const float gain = 1 / (1 - probability);
// A hash of the position stands in for the generator, so that the loop vectorises.
#pragma omp simd
  for (size_t i = 0; i < values.size(); ++i) {
    uint32_t hash = (start + static_cast<uint32_t>(i)) * 0x9E3779B1U;
    hash = (hash ^ (hash >> 15)) * 0x85EBCA6BU;
    hash = (hash ^ (hash >> 13)) * 0xC2B2AE35U;
    values[i] *= gain * static_cast<float>(static_cast<int>(hash >= threshold));
  }
}

float CrossEntropy(const Matrix& logits, const Matrix& targets, Matrix& slopes) {
  slopes = logits;
  float loss = 0;
  for (size_t r = 0; r < slopes.rows(); ++r) {
    Softmax(slopes.row(r));
    for (size_t c = 0; c < slopes.cols(); ++c) loss -= targets(r, c) * std::log(slopes(r, c));
  }
  AddScaled(targets.values(), -1, slopes.values());
  return loss;
}

float CandidateLoss(std::span<const size_t> candidates, std::span<float> logits) {
  Softmax(logits);
  float probability = 0;
  for (const size_t candidate : candidates) probability += logits[candidate];
  for (const size_t candidate : candidates) logits[candidate] *= 1 - 1 / probability;
  return -std::log(probability);
}

}  // namespace akin
