#include "models/training/mcrbm/gradients.h"

#include <algorithm>

#include "models/math/kernels.h"

namespace akin {
namespace {

void AddRowSums(const Matrix& matrix, float scale, std::span<float> sums) {
  for (size_t r = 0; r < matrix.rows(); ++r) sums[r] += scale * Sum(matrix.row(r));
}

}  // namespace

std::vector<std::span<float>> TablesOf(McRbm& machine) {
  return {machine.factor_filters.values(), machine.pooling.values(), machine.covariance_bias,
          machine.mean_filters.values(),   machine.mean_bias,        machine.visible_bias};
}

AKIN_VECTOR_LOOPS void McRbmPass::GateFactors() {
  const size_t batch = units_.factors.cols();
  gated_factors_.Resize(units_.factors.rows(), batch);
  std::ranges::fill(gated_factors_.values(), 0);
  const size_t window = machine_.pooling.cols();
  for (size_t entry = 0; entry < machine_.pooled_factors.size(); ++entry) {
    const float weight = machine_.pooling.values()[entry];
    const float* unit = units_.covariance.row(entry / window).data();
    const float* factor = units_.factors.row(machine_.pooled_factors[entry]).data();
    float* gated = gated_factors_.row(machine_.pooled_factors[entry]).data();
#pragma omp simd
    for (size_t e = 0; e < batch; ++e) gated[e] += weight * unit[e] * factor[e];
  }
}

void McRbmPass::Run(const Matrix& visible, std::vector<float>* energies) {
  visible_ = visible;
  units_.SumInputs(machine_, visible);
  if (energies != nullptr) {
    energies->assign(visible.cols(), 0);
    for (const Matrix* units : {&units_.covariance, &units_.mean}) {
      for (size_t r = 0; r < units->rows(); ++r) AddSoftplus(units->row(r), *energies);
    }
    AddProduct(Plain(AsRow(machine_.visible_bias)), Plain(visible), 1, *energies);
    for (size_t e = 0; e < visible.cols(); ++e) {
      (*energies)[e] = 0.5F * units_.squared_lengths[e] - (*energies)[e];
    }
  }
  units_.Activate();
}

// With u = v/l and g = Rᵀ t:  dF/dv = (g - u (u·g)/D)/l + v - b - Wᵀ h_m
void McRbmPass::VisibleGradient(Matrix& gradient) {
  GateFactors();
  Multiply(Transposed(machine_.factor_filters), Plain(gated_factors_), gradient);
  const size_t batch = gradient.cols();
  std::vector<float> along(batch);
  for (size_t r = 0; r < gradient.rows(); ++r) {
    for (size_t e = 0; e < batch; ++e) along[e] += units_.normalised(r, e) * gradient(r, e);
  }
  Scale(1.0F / gradient.rows(), along);
  for (size_t r = 0; r < gradient.rows(); ++r) {
    const float bias = machine_.visible_bias[r];
#pragma omp simd
    for (size_t e = 0; e < batch; ++e) {
      gradient(r, e) =
          (gradient(r, e) - units_.normalised(r, e) * along[e]) * units_.inverse_lengths[e] +
          visible_(r, e) - bias;
    }
  }
  AddProduct(Transposed(machine_.mean_filters), Plain(units_.mean), -1, gradient.values());
}

void McRbmPass::AddWeightGradient(float sign, McRbm& gradient) {
  GateFactors();
  AddProduct(Plain(gated_factors_), Transposed(units_.normalised), sign,
             gradient.factor_filters.values());
  std::vector<float> squares(units_.factors.cols());
  for (size_t entry = 0; entry < machine_.pooled_factors.size(); ++entry) {
    std::ranges::fill(squares, 0);
    AddSquares(units_.factors.row(machine_.pooled_factors[entry]), 0.5F * sign, squares);
    gradient.pooling.values()[entry] +=
        Dot(squares, units_.covariance.row(entry / machine_.pooling.cols()));
  }
  AddRowSums(units_.covariance, -sign, gradient.covariance_bias);
  AddProduct(Plain(units_.mean), Transposed(visible_), -sign, gradient.mean_filters.values());
  AddRowSums(units_.mean, -sign, gradient.mean_bias);
  AddRowSums(visible_, -sign, gradient.visible_bias);
}

}  // namespace akin
