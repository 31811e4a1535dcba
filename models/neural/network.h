#pragma once

#include <optional>
#include <span>
#include <vector>

#include "models/format/tensor.h"
#include "models/math/fixed_point.h"

namespace akin {
namespace v1 {
class Network;
class Network_Layer;
class Standardiser;
}  // namespace v1

enum class Activation { kLinear, kSigmoid, kRelu };

struct Layer {
  Matrix weights;  // outputs x inputs
  std::vector<float> bias;
  Activation activation = Activation::kLinear;
  std::optional<FixedColumns> frozen_weights = std::nullopt;

  static absl::StatusOr<Layer> FromProto(const v1::Network_Layer& proto, size_t input_count);
  void ToProto(Precision precision, v1::Network_Layer& proto) const;

  // From examples x inputs to examples x outputs.
  void Apply(MatrixView inputs, Matrix& outputs) const;
  void Apply(MatrixView inputs, std::span<float> outputs) const;
  // For a layer that is only applied from now on: it keeps its weights in fixed point alone.
  void Freeze();
};

// A feed-forward network with at least one layer; also a gradient, which has the same shape.
struct Network {
  std::vector<Layer> layers;

  static absl::StatusOr<Network> FromProto(const v1::Network& proto, size_t input_count);
  void ToProto(Precision precision, v1::Network& proto) const;

  size_t input_count() const { return layers.front().weights.cols(); }
  size_t output_count() const { return layers.back().bias.size(); }

  Matrix Apply(MatrixView inputs) const;
  void Freeze();
};

void Softmax(std::span<float> logits);
size_t ArgMax(std::span<const float> values);

// Scales columns to zero mean and unit variance.
struct Standardiser {
  std::vector<float> mean;
  std::vector<float> scale;

  static absl::StatusOr<Standardiser> FromProto(const v1::Standardiser& proto, size_t size);
  void ToProto(v1::Standardiser& proto) const;

  // `values` holds any number of whole rows.
  void Apply(std::span<float> values) const;
};

}  // namespace akin
