#pragma once

#include <span>
#include <vector>

#include "models/math/random.h"
#include "models/neural/network.h"

namespace akin {

// Weights and bias of each layer in turn.
std::vector<std::span<float>> TablesOf(Network& network);
Network Zeroed(Network network);

// Evaluates a network on one batch after another and takes gradients. For one thread.
class Backpropagation {
 public:
  // `network` must outlive this, and may change between batches.
  explicit Backpropagation(const Network& network) : network_(network) {}

  // Drops each hidden unit that is not linear with the probability `dropout`. `inputs` must stay
  // valid until Backward has run.
  const Matrix& Forward(MatrixView inputs, float dropout, Random& random);
  // Sets `gradient`, given the loss's slope at each output.
  void Backward(Matrix slopes, Network& gradient);
  // After that, the loss's slope at each input.
  Matrix InputSlopes() const;

 private:
  const Network& network_;
  MatrixView inputs_{};
  float kept_share_ = 1;
  std::vector<Matrix> outputs_;
  // At the first layer's sums.
  Matrix first_slopes_;
};

// Zeroes each value with the given probability, and scales the others to keep the mean.
void DropOut(float probability, Random& random, std::span<float> values);

// The summed cross-entropy of the softmax of each row against `targets`, whose rows sum to 1.
float CrossEntropy(const Matrix& logits, const Matrix& targets, Matrix& slopes);

// For a label which says only that one of some classes is right: the negative logarithm of their
// summed probability. The logits become the slopes.
float CandidateLoss(std::span<const size_t> candidates, std::span<float> logits);

}  // namespace akin
