#pragma once

#include <span>
#include <vector>

#include "models/mcrbm/mcrbm.h"

namespace akin {

// Every table of weights, always in the same order.
std::vector<std::span<float>> TablesOf(McRbm& machine);

// Evaluates the machine on one batch after another, reusing its buffers. For one thread.
class McRbmPass {
 public:
  // `machine` must outlive the pass, and may change between calls to Run.
  explicit McRbmPass(const McRbm& machine) : machine_(machine) {}

  // Infers the hidden units of `visible` (visible x batch), which the calls below then refer to.
  // Gives the free energy of each example, unless `energies` is null.
  void Run(const Matrix& visible, std::vector<float>* energies = nullptr);

  const McRbmUnits& units() const { return units_; }
  // dF/dv, visible x batch.
  void VisibleGradient(Matrix& gradient);
  // Adds sign × the sum of dF/dθ over the batch.
  void AddWeightGradient(float sign, McRbm& gradient);

 private:
  // Sets `gated_factors_` to (Pᵀ h_c) ∘ f.
  void GateFactors();

  const McRbm& machine_;
  Matrix visible_;
  McRbmUnits units_;
  Matrix gated_factors_;
};

}  // namespace akin
