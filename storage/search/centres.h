#pragma once

#include "common/cancellation.h"
#include "common/parallel.h"
#include "models/distance/descriptor_space.h"

namespace akin {

// For each row, the number of the nearest centre.
void FindNearestCentres(const DescriptorSpace& space, ByteRows centres, ByteRows rows,
                        std::span<uint32_t> nearest);

// By k-means. The examples are in random order, and no fewer than the centres.
std::vector<uint8_t> FitCentres(const DescriptorSpace& space, ByteRows examples, size_t count,
                                ThreadPool& pool, const IsCancelled& is_cancelled);

}  // namespace akin
