#include "models/training/neural/initialisation.h"

#include <algorithm>
#include <cmath>

namespace akin {
namespace {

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

Network InitialNetwork(size_t input_count, std::span<const LayerShape> shapes,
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

Standardiser FitStandardiser(MatrixView examples) {
  Standardiser standardiser{ColumnMeans(examples), ColumnDeviations(examples)};
  for (float& scale : standardiser.scale) scale = 1 / std::max(scale, 1e-3F);
  return standardiser;
}

}  // namespace akin
