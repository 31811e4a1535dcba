#pragma once

#include <cstdint>
#include <vector>

#include "models/format/tensor.h"
#include "models/math/matrix.h"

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

inline constexpr size_t kFactorsPerUnit = 4;

// The factors that each covariance unit pools, one unit after another.
std::vector<uint32_t> PooledFactors(Topography topography, size_t unit_count);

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

  static absl::StatusOr<McRbm> FromProto(const v1::McRbmWeights& proto, size_t visible_count);
  void ToProto(Precision precision, v1::McRbmWeights& proto) const;

  size_t hidden_count() const { return covariance_bias.size() + mean_bias.size(); }
};

// The hidden units of a batch, and the steps to them. Matrices are units x batch, and are reused
// from one batch to the next.
struct McRbmUnits {
  std::vector<float> squared_lengths;  // |v|²
  std::vector<float> inverse_lengths;  // 1/l
  Matrix normalised;                   // v/l
  Matrix factors;                      // f
  Matrix covariance;
  Matrix mean;

  // Leaves the units' summed inputs in `covariance` and `mean`.
  void SumInputs(const McRbm& machine, const Matrix& visible);
  // The same in two steps, between which the caller sets `factors` and adds W v to `mean`.
  void Begin(const McRbm& machine, const Matrix& visible);
  void Pool(const McRbm& machine);
  // Turns those into probabilities.
  void Activate();
  // Adds each unit's probabilities over the batch to `sums`, covariance units first.
  void AddActivations(std::span<float> sums) const;
};

}  // namespace akin
