#include "models/neural/network.h"

#include <algorithm>
#include <cmath>

#include "akin/v1/model.pb.h"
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

void InitialiseAsKaldi(std::span<const LayerShape> shapes, size_t index, Random& random,
                       Layer& layer) {
  const auto is_linear_bottleneck = [&](size_t i) {
    return i + 1 < shapes.size() && shapes[i].activation == Activation::kLinear;
  };
  float deviation = 3.5F * std::sqrt(2.0F / (layer.weights.rows() + layer.weights.cols()));
  if (index == 0) deviation /= std::sqrt(12.0F);
  if (is_linear_bottleneck(index) || (index > 0 && is_linear_bottleneck(index - 1)))
    deviation *= 0.75F;
  random.FillNormal(deviation, layer.weights.values());
  if (layer.activation == Activation::kLinear) return;
  for (float& bias : layer.bias) bias = static_cast<float>(random.Between(-4, 0));
}

}  // namespace

void Layer::Apply(MatrixView inputs, Matrix& outputs) const {
  Multiply(Plain(inputs), Transposed(weights), outputs);
  AddToRows(bias, 1, outputs);
  if (activation == Activation::kSigmoid) Sigmoid(outputs.values());
  if (activation != Activation::kRelu) return;
  for (float& value : outputs.values()) value = std::max(value, 0.0F);
}

Network Network::Initial(size_t input_count, std::span<const LayerShape> shapes,
                         Initialisation scheme, Random& random) {
  Network network;
  for (size_t index = 0; index < shapes.size(); ++index) {
    const auto [units, activation] = shapes[index];
    Layer& layer = network.layers.emplace_back(
        Layer{Matrix(units, input_count), std::vector<float>(units), activation});
    if (scheme == Initialisation::kKaldi) {
      InitialiseAsKaldi(shapes, index, random, layer);
    } else {
      random.FillNormal(1 / std::sqrt(static_cast<float>(input_count)), layer.weights.values());
    }
    input_count = units;
  }
  return network;
}

absl::StatusOr<Network> Network::FromProto(const v1::Network& proto, size_t input_count) {
  if (proto.layers().empty()) return DataLoss("damaged model: a network has no layers");
  Network network;
  for (const v1::Network::Layer& stored : proto.layers()) {
    if (!v1::Network::Activation_IsValid(stored.activation())) {
      return DataLoss("damaged model: an unknown activation");
    }
    Layer& layer = network.layers.emplace_back();
    layer.activation = static_cast<Activation>(stored.activation());
    AKIN_ASSIGN_OR_RETURN(layer.weights, ReadTensor(stored.weights(), kAnySize, input_count));
    input_count = layer.weights.rows();
    AKIN_ASSIGN_OR_RETURN(layer.bias, ReadRow(stored.bias(), input_count));
  }
  return network;
}

void Network::ToProto(Precision precision, v1::Network& proto) const {
  static_assert(static_cast<int>(Activation::kSigmoid) == v1::Network::SIGMOID &&
                static_cast<int>(Activation::kRelu) == v1::Network::RELU);
  for (const Layer& layer : layers) {
    v1::Network::Layer& stored = *proto.add_layers();
    WriteTensor(layer.weights, precision, *stored.mutable_weights());
    WriteTensor(AsRow(layer.bias), precision, *stored.mutable_bias());
    stored.set_activation(static_cast<v1::Network::Activation>(layer.activation));
  }
}

std::vector<std::span<float>> Network::Tables() {
  std::vector<std::span<float>> tables;
  for (Layer& layer : layers) tables.insert(tables.end(), {layer.weights.values(), layer.bias});
  return tables;
}

Network Network::Zeroed() const {
  Network zeroed = *this;
  for (const std::span<float> table : zeroed.Tables()) std::ranges::fill(table, 0);
  return zeroed;
}

Matrix Network::Apply(MatrixView inputs) const {
  Matrix current;
  for (const Layer& layer : layers) {
    Matrix next;
    layer.Apply(inputs, next);
    current = std::move(next);
    inputs = current;
  }
  return current;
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

void Softmax(std::span<float> logits) {
  const float highest = std::ranges::max(logits);
  // The bound keeps tiny probabilities clear of slow denormals.
  for (float& logit : logits) logit = std::exp(std::max(logit - highest, -40.0F));
  Scale(1 / Sum(logits), logits);
}

size_t ArgMax(std::span<const float> values) {
  return std::ranges::max_element(values) - values.begin();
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

Standardiser Standardiser::Fit(MatrixView examples) {
  Standardiser standardiser{ColumnMeans(examples), ColumnDeviations(examples)};
  for (float& scale : standardiser.scale) scale = 1 / std::max(scale, 1e-3F);
  return standardiser;
}

absl::StatusOr<Standardiser> Standardiser::FromProto(const v1::Standardiser& proto, size_t size) {
  Standardiser standardiser;
  AKIN_ASSIGN_OR_RETURN(standardiser.mean, ReadRow(proto.mean(), size));
  AKIN_ASSIGN_OR_RETURN(standardiser.scale, ReadRow(proto.scale(), size));
  return standardiser;
}

void Standardiser::ToProto(v1::Standardiser& proto) const {
  WriteTensor(AsRow(mean), Precision::kSingle, *proto.mutable_mean());
  WriteTensor(AsRow(scale), Precision::kSingle, *proto.mutable_scale());
}

void Standardiser::Apply(std::span<float> values) const {
  for (; !values.empty(); values = values.subspan(mean.size())) {
    AddScaled(mean, -1, values.first(mean.size()));
    MultiplyBy(scale, values.first(mean.size()));
  }
}

}  // namespace akin
