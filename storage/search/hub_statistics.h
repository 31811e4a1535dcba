#pragma once

#include "storage/search/index_version.h"

// Keeps the reference sample of an index, and each track's distances to it, true to its rows.

namespace akin {

// Whether the sample may change when a track of this recording comes or goes. In a library of n
// recordings that is so once in n / 1,000 times, and then costs time in proportion to n.
bool MayAffect(const ReferenceSample& sample, uint64_t recording);

// Chooses the sample again, and corrects the measured rows for those that joined and left it.
void Resample(const DescriptorSpace& space, IndexVersion& index);

// Measures the new rows of some pages.
void MeasureNewRows(const DescriptorSpace& space, std::span<const size_t> pages,
                    IndexVersion& index);

// Of a code that need not be in the index.
DistanceSpread MeasureProbe(const DescriptorSpace& space, const ReferenceSample& sample,
                            CodeView code, uint64_t recording);

}  // namespace akin
