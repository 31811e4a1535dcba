#pragma once

#include <map>

#include "storage/search/index_version.h"

// Keeps the reference sample of an index, and each track's distances to it, true to its rows.

namespace akin {

// Finds the reference sample among the rows that it is offered.
class SampleChooser {
 public:
  void Offer(uint64_t recording, CodeView code);
  ReferenceSample Sample() const;

 private:
  std::map<uint64_t, Code> lowest_;
};

// Whether the sample may change when a track of this recording comes or goes. In a library of n
// recordings that is so once in n / 1,000 times, and then costs time in proportion to n.
bool MayAffect(const ReferenceSample& sample, uint64_t recording);

// Chooses the sample again, and corrects the measured rows for those that joined and left it.
void Resample(const DescriptorSpace& space, IndexVersion& index);

// Measures the new rows of some pages.
void MeasureNewRows(const DescriptorSpace& space, std::span<const size_t> pages,
                    IndexVersion& index);

// For up to a page of codes, which need not be in the index.
std::vector<DistanceSums> SumDistances(const DescriptorSpace& space, const ReferenceSample& sample,
                                       ByteRows codes);
DistanceSpread SpreadFrom(const DistanceSums& sums, uint64_t recording,
                          const ReferenceSample& sample, const DistanceSpread& typical);
// Both steps, for one code.
inline DistanceSpread MeasureCode(const DescriptorSpace& space, const ReferenceSample& sample,
                                  CodeView code, uint64_t recording) {
  const DistanceSums sums = SumDistances(space, sample, {code.data(), 1, code.size()})[0];
  return SpreadFrom(sums, recording, sample, space.typical_spread());
}

}  // namespace akin
