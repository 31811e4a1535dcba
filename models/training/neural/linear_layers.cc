#include "models/training/neural/linear_layers.h"

#include <algorithm>
#include <cmath>

#include "models/math/eigenvectors.h"
#include "models/math/kernels.h"
#include "models/math/random.h"

namespace akin {

Layer AsLayer(const Standardiser& scaling) {
  const size_t size = scaling.mean.size();
  Layer layer{Matrix(size, size), std::vector<float>(size)};
  for (size_t i = 0; i < size; ++i) {
    layer.weights(i, i) = scaling.scale[i];
    layer.bias[i] = -scaling.mean[i] * scaling.scale[i];
  }
  return layer;
}

Layer IdentityLayer(size_t size) {
  return AsLayer({std::vector<float>(size), std::vector<float>(size, 1)});
}

Standardiser Inverse(const Standardiser& scaling) {
  Standardiser inverse = scaling;
  for (size_t i = 0; i < scaling.mean.size(); ++i) {
    inverse.mean[i] = -scaling.mean[i] * scaling.scale[i];
    inverse.scale[i] = 1 / scaling.scale[i];
  }
  return inverse;
}

void ScaleTogether(float variance, std::span<float> scales) {
  float present = 0;
  for (const float scale : scales) present += 1 / (scale * scale);
  std::ranges::fill(scales, std::sqrt(variance / present));
}

Layer OutputsOf(const Layer& layer, size_t begin, size_t end) {
  return {Matrix(layer.weights.view().Rows(begin, end)),
          {layer.bias.begin() + begin, layer.bias.begin() + end},
          layer.activation};
}

Layer Chained(const Layer& linear, const Layer& next) {
  Layer both{Multiply(Plain(next.weights), Plain(linear.weights)), next.bias, next.activation};
  for (size_t r = 0; r < both.bias.size(); ++r)
    both.bias[r] += Dot(next.weights.row(r), linear.bias);
  return both;
}

Layer Rotated(MatrixView directions) {
  Matrix noise(directions.rows, directions.rows);
  Random(directions.rows).FillNormal(1, noise.values());
  const Matrix rotation = Eigenvectors(Multiply(Plain(noise), Transposed(noise))).vectors;
  return {Multiply(Plain(rotation), Plain(directions)), std::vector<float>(directions.rows)};
}

Layer PrincipalLayer(const Matrix& rows, float variance_share, size_t most) {
  CovarianceSum spread;
  spread.Add(rows);
  const EigenSystem principal = Eigenvectors(spread.Covariance());
  const std::span<const float> variances = principal.values;
  size_t count = 0;
  do {
    count = std::min({count + 16, most, rows.cols()});
  } while (count < std::min(most, rows.cols()) &&
           Sum(variances.first(count)) < variance_share * Sum(variances));
  return Rotated(principal.vectors.view().Rows(0, count));
}

}  // namespace akin
