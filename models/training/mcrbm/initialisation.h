#pragma once

#include "models/features/whitening.h"
#include "models/math/eigenvectors.h"
#include "models/math/random.h"
#include "models/mcrbm/mcrbm.h"

namespace akin {

// FAILED_PRECONDITION when the data varies in fewer directions than `component_count`.
absl::StatusOr<Whitening> FitWhitening(const CovarianceSum& data, size_t component_count);

// `shape` must be valid.
McRbm InitialMcRbm(const McRbmShape& shape, Random& random);

}  // namespace akin
