#pragma once

#include <functional>
#include <vector>

#include "models/math/matrix.h"
#include "models/math/random.h"

namespace akin {

// Gives the gradient of an energy at `positions` (dimensions x chains), and each chain's energy
// unless `energies` is null.
using EnergyFunction =
    std::function<void(const Matrix& positions, Matrix& gradient, std::vector<float>* energies)>;

// One trajectory of Hamiltonian Monte Carlo for each chain, a column of `positions`, with its own
// generator. Returns how many chains were rejected and stayed where they were.
size_t RunTrajectories(const EnergyFunction& energy, int leapfrog_steps, float step_size,
                       std::span<Random> randoms, Matrix& positions);

// Steers the step size towards one rejection in ten, with the constants of Ranzato's example.
struct StepSizeControl {
  float step_size = 0.01F;
  float rejection_rate = 0.1F;

  void Observe(float rejected_share);
};

}  // namespace akin
