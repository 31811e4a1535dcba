#pragma once

#include <span>

#include "models/math/matrix.h"

namespace akin {

struct Stride {
  float rate = 0;
  // The share of itself that a weight loses for each unit of rate.
  float weight_decay = 0;
  // Counted from 1.
  size_t number = 1;
};

// AdamW. The moments are running means of the gradient and of its square, and start at zero.
void AdamStep(const Stride& stride, std::span<const float> gradient, std::span<float> first_moment,
              std::span<float> second_moment, std::span<float> weights);

// Muon (Jordan and others, 2024): Nesterov momentum, with every singular value of the step brought
// near 1. The step is scaled to the size of Adam's, so one rate serves both.
void MuonStep(const Stride& stride, const Matrix& gradient, Matrix& momentum, Matrix& weights);

}  // namespace akin
