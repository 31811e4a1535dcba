#pragma once

#include <span>
#include <vector>

#include "models/format/tensor.h"
#include "models/math/random.h"

namespace akin {
namespace v1 {
class Network;
class Standardiser;
}  // namespace v1

enum class Activation { kLinear, kSigmoid, kRelu };

struct Layer {
  Matrix weights;  // outputs x inputs
  std::vector<float> bias;
  Activation activation = Activation::kLinear;

  // From examples x inputs to examples x outputs.
  void Apply(MatrixView inputs, Matrix& outputs) const;
};

struct LayerShape {
  size_t units;
  Activation activation;
};

enum class Initialisation {
  // Keeps the variance from layer to layer.
  kScaled,
  // That of Kaldi's nnet1, which the bottleneck paper used.
  kKaldi,
};

// A feed-forward network with at least one layer; also a gradient, which has the same shape.
struct Network {
  std::vector<Layer> layers;

  static Network Initial(size_t input_count, std::span<const LayerShape> shapes,
                         Initialisation scheme, Random& random);
  static absl::StatusOr<Network> FromProto(const v1::Network& proto, size_t input_count);
  void ToProto(Precision precision, v1::Network& proto) const;

  size_t input_count() const { return layers.front().weights.cols(); }
  size_t output_count() const { return layers.back().weights.rows(); }
  // Weights and bias of each layer in turn.
  std::vector<std::span<float>> Tables();
  Network Zeroed() const;

  Matrix Apply(MatrixView inputs) const;
};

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

 private:
  const Network& network_;
  MatrixView inputs_{};
  float kept_share_ = 1;
  std::vector<Matrix> outputs_;
};

// Zeroes each value with the given probability, and scales the others to keep the mean.
void DropOut(float probability, Random& random, std::span<float> values);

void Softmax(std::span<float> logits);
size_t ArgMax(std::span<const float> values);

// The summed cross-entropy of the softmax of each row against `targets`, whose rows sum to 1.
float CrossEntropy(const Matrix& logits, const Matrix& targets, Matrix& slopes);

// Scales columns to zero mean and unit variance.
struct Standardiser {
  std::vector<float> mean;
  std::vector<float> scale;

  static Standardiser Fit(MatrixView examples);
  static absl::StatusOr<Standardiser> FromProto(const v1::Standardiser& proto, size_t size);
  void ToProto(v1::Standardiser& proto) const;

  // `values` holds any number of whole rows.
  void Apply(std::span<float> values) const;
};

}  // namespace akin
