#include "models/training/mcrbm/hmc.h"

#include <algorithm>
#include <cmath>

#include "models/math/kernels.h"

namespace akin {
namespace {

void AddKineticEnergy(const Matrix& momenta, std::vector<float>& energies) {
  for (size_t d = 0; d < momenta.rows(); ++d) AddSquares(momenta.row(d), 0.5F, energies);
}

}  // namespace

size_t RunTrajectories(const EnergyFunction& energy, int leapfrog_steps, float step_size,
                       std::span<Random> randoms, Matrix& positions) {
  Matrix momenta(positions.rows(), positions.cols());
  for (size_t d = 0; d < momenta.rows(); ++d) {
    for (size_t chain = 0; chain < momenta.cols(); ++chain) {
      momenta(d, chain) = randoms[chain].Normal();
    }
  }
  Matrix gradient;
  std::vector<float> before;
  energy(positions, gradient, &before);
  AddKineticEnergy(momenta, before);

  Matrix proposal = positions;
  std::vector<float> after;
  AddScaled(gradient.values(), -step_size / 2, momenta.values());
  for (int step = 1; step <= leapfrog_steps; ++step) {
    const bool last = step == leapfrog_steps;
    AddScaled(momenta.values(), step_size, proposal.values());
    energy(proposal, gradient, last ? &after : nullptr);
    AddScaled(gradient.values(), last ? -step_size / 2 : -step_size, momenta.values());
  }
  AddKineticEnergy(momenta, after);

  size_t rejected = 0;
  for (size_t chain = 0; chain < positions.cols(); ++chain) {
    // Written so that a NaN rejects.
    if (std::log(randoms[chain].Uniform()) < before[chain] - after[chain]) {
      for (size_t d = 0; d < positions.rows(); ++d) positions(d, chain) = proposal(d, chain);
    } else {
      ++rejected;
    }
  }
  return rejected;
}

void StepSizeControl::Observe(float rejected_share) {
  rejection_rate = 0.9F * rejection_rate + 0.1F * rejected_share;
  step_size = std::clamp(step_size * (rejection_rate < 0.1F ? 1.01F : 0.99F), 0.001F, 0.25F);
}

}  // namespace akin
