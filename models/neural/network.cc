#include "models/neural/network.h"

#include <algorithm>
#include <cmath>

#include "akin/v1/model.pb.h"
#include "models/math/kernels.h"

namespace akin {

void Layer::Apply(MatrixView inputs, Matrix& outputs) const {
  Multiply(Plain(inputs), Transposed(weights), outputs);
  AddToRows(bias, 1, outputs);
  if (activation == Activation::kSigmoid) Sigmoid(outputs.values());
  if (activation != Activation::kRelu) return;
  for (float& value : outputs.values()) value = std::max(value, 0.0F);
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

void Softmax(std::span<float> logits) {
  const float highest = std::ranges::max(logits);
  // The bound keeps tiny probabilities clear of slow denormals.
  for (float& logit : logits) logit = std::exp(std::max(logit - highest, -40.0F));
  Scale(1 / Sum(logits), logits);
}

size_t ArgMax(std::span<const float> values) {
  return std::ranges::max_element(values) - values.begin();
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
