#include "models/neural/network.h"

#include <algorithm>
#include <cmath>

#include "akin/v1/model.pb.h"
#include "models/math/kernels.h"

namespace akin {
namespace {

AKIN_VECTOR_LOOPS void Repeat(std::span<const float> row, std::span<float> rows) {
  for (float* to = rows.data(); to < rows.data() + rows.size(); to += row.size()) {
#pragma omp simd
    for (size_t c = 0; c < row.size(); ++c) to[c] = row[c];
  }
}

AKIN_VECTOR_LOOPS void Rectify(std::span<float> values) {
  for (float& value : values) value = value < 0 ? 0 : value;
}

}  // namespace

void Layer::Apply(MatrixView inputs, Matrix& outputs) const {
  outputs.Resize(inputs.rows, bias.size());
  Apply(inputs, outputs.values());
}

void Layer::Apply(MatrixView inputs, std::span<float> outputs) const {
  Repeat(bias, outputs);
  if (frozen_weights) {
    thread_local FixedRows fixed;
    fixed.Assign(inputs);
    AddProduct(fixed, *frozen_weights, outputs);
  } else {
    AddProduct(Plain(inputs), Transposed(weights), 1, outputs);
  }
  if (activation == Activation::kSigmoid) Sigmoid(outputs);
  if (activation == Activation::kRelu) Rectify(outputs);
}

void Layer::Freeze() {
  frozen_weights.emplace(weights);
  weights = Matrix(0, weights.cols());
}

absl::StatusOr<Layer> Layer::FromProto(const v1::Network::Layer& proto, size_t input_count) {
  if (!v1::Network::Activation_IsValid(proto.activation())) {
    return DataLoss("damaged model: an unknown activation");
  }
  Layer layer;
  layer.activation = static_cast<Activation>(proto.activation());
  AKIN_ASSIGN_OR_RETURN(layer.weights, ReadTensor(proto.weights(), kAnySize, input_count));
  AKIN_ASSIGN_OR_RETURN(layer.bias, ReadRow(proto.bias(), layer.weights.rows()));
  return layer;
}

void Layer::ToProto(Precision precision, v1::Network::Layer& proto) const {
  static_assert(static_cast<int>(Activation::kSigmoid) == v1::Network::SIGMOID &&
                static_cast<int>(Activation::kRelu) == v1::Network::RELU);
  WriteTensor(weights, precision, *proto.mutable_weights());
  WriteTensor(AsRow(bias), precision, *proto.mutable_bias());
  proto.set_activation(static_cast<v1::Network::Activation>(activation));
}

absl::StatusOr<Network> Network::FromProto(const v1::Network& proto, size_t input_count) {
  if (proto.layers().empty()) return DataLoss("damaged model: a network has no layers");
  Network network;
  for (const v1::Network::Layer& stored : proto.layers()) {
    AKIN_ASSIGN_OR_RETURN(network.layers.emplace_back(), Layer::FromProto(stored, input_count));
    input_count = network.output_count();
  }
  return network;
}

void Network::ToProto(Precision precision, v1::Network& proto) const {
  for (const Layer& layer : layers) layer.ToProto(precision, *proto.add_layers());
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

void Network::Freeze() {
  for (Layer& layer : layers) layer.Freeze();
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
