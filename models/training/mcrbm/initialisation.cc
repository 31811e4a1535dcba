#include "models/training/mcrbm/initialisation.h"

#include <cmath>

#include "models/math/kernels.h"

namespace akin {
namespace {

// Triangular windows that sum to 1, and give every factor the same total weight.
Matrix InitialPooling(Topography topography, size_t unit_count) {
  std::vector<float> window = topography == Topography::kTorus
                                  ? std::vector<float>{1, 2, 1, 2, 4, 2, 1, 2, 1}
                                  : std::vector<float>{1, 2, 3, 4, 3, 2, 1};
  Scale(1.0F / 16, window);
  Matrix pooling(unit_count, window.size());
  AddToRows(window, 1, pooling);
  return pooling;
}

}  // namespace

absl::StatusOr<Whitening> FitWhitening(const CovarianceSum& data, size_t component_count) {
  const EigenSystem system = Eigenvectors(data.Covariance());
  if (component_count > system.values.size() ||
      !(system.values[component_count - 1] > 1e-6F * system.values.front())) {
    return FailedPrecondition("the audio is too little or too uniform to give ", component_count,
                              " principal components; add more music");
  }
  Whitening whitening{data.Mean(), Matrix(system.vectors.view().Rows(0, component_count))};
  for (size_t c = 0; c < component_count; ++c) {
    Scale(1 / std::sqrt(system.values[c]), whitening.projection.row(c));
  }
  return whitening;
}

// The starting values are those of Ranzato's example configuration.
McRbm InitialMcRbm(const McRbmShape& shape, Random& random) {
  McRbm machine{
      .topography = shape.topography,
      .factor_filters = Matrix(kFactorsPerUnit * shape.covariance_count, shape.visible_count),
      .pooling = InitialPooling(shape.topography, shape.covariance_count),
      .pooled_factors = PooledFactors(shape.topography, shape.covariance_count),
      .covariance_bias = std::vector<float>(shape.covariance_count, 2),
      .mean_filters = Matrix(shape.mean_count, shape.visible_count),
      .mean_bias = std::vector<float>(shape.mean_count, -2),
      .visible_bias = std::vector<float>(shape.visible_count, 0)};
  random.FillNormal(0.02F, machine.factor_filters.values());
  random.FillNormal(0.05F, machine.mean_filters.values());
  return machine;
}

}  // namespace akin
