#pragma once

#include <cstdint>
#include <vector>

#include "models/format/tensor.h"
#include "models/math/matrix.h"
#include "models/math/random.h"

// The mean-covariance restricted Boltzmann machine of Ranzato and Hinton (2010).
//
// In this folder an example is a COLUMN, so that pooling and every other loop runs along the batch.
// With D visible units:
//
//   l² = |v|²/D + 1/2      f = R v / l
//   F(v) = |v|²/2 - b·v - Σ softplus(d - P f²/2) - Σ softplus(c + W v)

namespace akin {
namespace v1 {
class McRbmWeights;
}

// Which factors a covariance unit pools. There are four factors to a unit in both.
enum class Topography {
  kRing,   // 1-D: seven neighbours, at a stride of four.
  kTorus,  // 2-D: three by three, at a stride of two. The count of units must be a square.
};

// The defaults are the paper's, section 3.3.
struct McRbmShape {
  size_t visible_count = 310;
  size_t covariance_count = 625;
  size_t mean_count = 512;
  Topography topography = Topography::kTorus;

  absl::Status Validate() const;
};

// The weights; also a gradient, which has the same shape.
struct McRbm {
  Topography topography = Topography::kTorus;
  Matrix factor_filters;  // R: factors x visible
  // P without its zeros: covariance units x window, and the factor behind each entry.
  Matrix pooling;
  std::vector<uint32_t> pooled_factors;
  std::vector<float> covariance_bias;  // d
  Matrix mean_filters;                 // W: mean units x visible
  std::vector<float> mean_bias;        // c
  std::vector<float> visible_bias;     // b

  // `shape` must be valid.
  static McRbm Initial(const McRbmShape& shape, Random& random);
  static absl::StatusOr<McRbm> FromProto(const v1::McRbmWeights& proto, size_t visible_count);
  void ToProto(Precision precision, v1::McRbmWeights& proto) const;

  size_t hidden_count() const { return covariance_bias.size() + mean_bias.size(); }
  // Every table of weights, always in the same order.
  std::vector<std::span<float>> Tables();
};

// Evaluates the machine on one batch after another, reusing its buffers. For one thread.
class McRbmPass {
 public:
  // `machine` must outlive the pass, and may change between calls to Run.
  explicit McRbmPass(const McRbm& machine) : machine_(machine) {}

  // Infers the hidden units of `visible` (visible x batch), which the calls below then refer to.
  // Gives the free energy of each example, unless `energies` is null.
  void Run(const Matrix& visible, std::vector<float>* energies = nullptr);

  // Adds each unit's probabilities over the batch to `sums`, covariance units first.
  void AddActivations(std::span<float> sums) const;
  // dF/dv, visible x batch.
  void VisibleGradient(Matrix& gradient);
  // Adds sign × the sum of dF/dθ over the batch.
  void AddWeightGradient(float sign, McRbm& gradient);

 private:
  void Pool();
  // Sets `gated_factors_` to (Pᵀ h_c) ∘ f.
  void GateFactors();

  const McRbm& machine_;
  Matrix visible_;
  std::vector<float> inverse_lengths_;
  Matrix normalised_;
  Matrix factors_;
  Matrix gated_factors_;
  Matrix covariance_units_;
  Matrix mean_units_;
};

}  // namespace akin
