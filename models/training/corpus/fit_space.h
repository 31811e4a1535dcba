#pragma once

#include "models/distance/descriptor_space.h"

namespace akin {

// Fits the byte range and the typical distance to two or more descriptors, one a row.
DescriptorSpace FitSpace(Metric metric, const Matrix& descriptors,
                         HubCorrection correction = HubCorrection::kStandardScore);

}  // namespace akin
