#include "models/training/embedding/invariant_projection.h"

#include <cmath>

#include "models/math/eigenvectors.h"
#include "models/math/kernels.h"
#include "models/training/neural/initialisation.h"
#include "models/training/neural/linear_layers.h"

namespace akin {

Layer FitInvariantProjection(std::span<const Matrix> clips, size_t dimensions, float ridge) {
  Matrix views = JoinRows(clips);
  const Standardiser scaling = FitStandardiser(views);
  scaling.Apply(views.values());
  CovarianceSum total;
  total.Add(views);

  size_t row = 0;
  for (const Matrix& clip : clips) {
    const std::vector<float> mean = ColumnMeans(views.view().Rows(row, row + clip.rows()));
    for (size_t view = 0; view < clip.rows(); ++view) AddScaled(mean, -1, views.row(row++));
  }
  CovarianceSum within;
  within.Add(views);
  const float floor = ridge * Dot(views.values(), views.values()) / views.values().size() + 1e-6F;
  const Matrix whitening = MapEigenvalues(within.Covariance(), [&](float value) {
    return 1 / std::sqrt(std::fmax(value, 0.0F) + floor);
  });

  const Matrix spread =
      Multiply(Plain(Multiply(Plain(whitening), Plain(total.Covariance()))), Plain(whitening));
  const Matrix strongest =
      Multiply(Plain(Eigenvectors(spread).vectors.view().Rows(0, dimensions)), Plain(whitening));
  return Chained(AsLayer(scaling), Rotated(strongest));
}

}  // namespace akin
