#pragma once

#include <span>

#include "models/neural/network.h"

namespace akin {

// Finds the directions in which clips differ most, measured against how much the views of one clip
// (its segments and their degraded copies) differ among themselves. No label is needed.
//
// Each of `clips` is views x values. `ridge` is added to the variance within clips, as a multiple
// of its mean; more trusts that estimate less.
Layer FitInvariantProjection(std::span<const Matrix> clips, size_t dimensions, float ridge);

}  // namespace akin
