#include "models/training/neural/update_rules.h"

#include <cmath>

#include "models/math/kernels.h"

namespace akin {
namespace {

constexpr float kFirstDecay = 0.9F;
constexpr float kSecondDecay = 0.999F;
constexpr float kMomentumDecay = 0.95F;
// The root mean square of a typical step of Adam, at a rate of 1.
constexpr float kAdamStepSize = 0.2F;

// Five rounds of the Newton-Schulz polynomial of Muon's authors. It has no more rows than columns.
Matrix NearlyOrthogonal(Matrix x) {
  ScaleToUnitLength(x.values());
  for (int round = 0; round < 5; ++round) {
    const Matrix gram = Multiply(Plain(x), Transposed(x));
    Matrix factor = Multiply(Plain(gram), Transposed(gram));
    Scale(2.0315F, factor.values());
    AddScaled(gram.values(), -4.775F, factor.values());
    for (size_t i = 0; i < factor.rows(); ++i) factor(i, i) += 3.4445F;
    x = Multiply(Plain(factor), Plain(x));
  }
  return x;
}

}  // namespace

AKIN_VECTOR_LOOPS void AdamStep(const Stride& stride, std::span<const float> gradient,
                                std::span<float> first_moment, std::span<float> second_moment,
                                std::span<float> weights) {
  const auto number = static_cast<float>(stride.number);
  const float rate = stride.rate * (std::sqrt(1 - std::pow(kSecondDecay, number)) /
                                    (1 - std::pow(kFirstDecay, number)));
  const float shrink = 1 - stride.rate * stride.weight_decay;
#pragma omp simd
  for (size_t i = 0; i < gradient.size(); ++i) {
    // The tiny terms keep the moments of a dead unit from fading into slow denormals.
    first_moment[i] = kFirstDecay * first_moment[i] + (1 - kFirstDecay) * gradient[i] + 1e-25F;
    second_moment[i] =
        kSecondDecay * second_moment[i] + (1 - kSecondDecay) * gradient[i] * gradient[i] + 1e-25F;
    weights[i] =
        shrink * weights[i] - rate * first_moment[i] / (std::sqrt(second_moment[i]) + 1e-6F);
  }
}

void MuonStep(const Stride& stride, const Matrix& gradient, Matrix& momentum, Matrix& weights) {
  Scale(kMomentumDecay, momentum.values());
  AddScaled(gradient.values(), 1, momentum.values());
  // A dead unit's momentum would fade until its products are slow denormals.
  for (float& value : momentum.values()) value = std::abs(value) < 1e-9F ? 0 : value;
  Matrix step = gradient;
  AddScaled(momentum.values(), kMomentumDecay, step.values());
  step = step.rows() <= step.cols() ? NearlyOrthogonal(std::move(step))
                                    : Transpose(NearlyOrthogonal(Transpose(step)));
  const float size =
      kAdamStepSize * std::sqrt(static_cast<float>(std::max(step.rows(), step.cols())));
  Scale(1 - stride.rate * stride.weight_decay, weights.values());
  AddScaled(step.values(), -stride.rate * size, weights.values());
}

}  // namespace akin
