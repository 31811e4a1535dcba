#pragma once

#include "common/cancellation.h"
#include "common/parallel.h"
#include "models/distance/descriptor_space.h"

namespace akin {

// Finds the nearest of some centres, or among very many, nearly always. Those are sorted into
// groups, of which a row looks into the nearest few. Immutable, so thread-safe.
class CentreFinder {
 public:
  // `space` must outlive it.
  CentreFinder(const DescriptorSpace& space, ByteRows centres, ThreadPool& pool);

  // For each row, the number of its centre.
  void Find(ByteRows rows, std::span<uint32_t> nearest) const;

 private:
  struct Group {
    std::vector<uint8_t> codes;
    std::vector<uint32_t> numbers;
  };

  const DescriptorSpace& space_;
  // Of the groups.
  std::vector<uint8_t> middles_;
  std::vector<Group> groups_;
};

// By k-means. The examples are in random order, and no fewer than the centres.
std::vector<uint8_t> FitCentres(const DescriptorSpace& space, ByteRows examples, size_t count,
                                ThreadPool& pool, const IsCancelled& is_cancelled);

}  // namespace akin
