#include "models/training/embedding/invariant_projection.h"

#include <cmath>

#include "models/math/eigenvectors.h"
#include "models/math/kernels.h"
#include "models/training/neural/initialisation.h"

namespace akin {
namespace {

// The eigenvectors of a random symmetric matrix.
Matrix RandomRotation(size_t size) {
  Matrix noise(size, size);
  Random(size).FillNormal(1, noise.values());
  return Eigenvectors(Multiply(Plain(noise), Transposed(noise))).vectors;
}

}  // namespace

Projection FitInvariantProjection(std::span<const Matrix> clips, size_t dimensions, float ridge) {
  Matrix views = JoinRows(clips);
  Projection projection{FitStandardiser(views), {}, 0};
  projection.scaling.Apply(views.values());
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
  // A rotation changes no distance, but evens out the ranges, which one byte then resolves better.
  projection.directions = Multiply(Plain(RandomRotation(dimensions)), Plain(strongest));
  return projection;
}

}  // namespace akin
