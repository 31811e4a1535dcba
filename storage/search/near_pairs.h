#pragma once

#include <array>
#include <functional>

#include "common/parallel.h"
#include "models/distance/descriptor_space.h"

namespace akin {

// Finds for each of many codes a few others that may be of its copies.
//
// Copies have nearly the same descriptor, and so nearly the same signs in it. Sorting by some of
// those signs puts most copies close together; many such sorts find nearly all, in n log n time
// however crowded the library is.
class NearPairs {
 public:
  static constexpr size_t kSorts = 32;

  explicit NearPairs(const DescriptorSpace& space);

  // Codes are numbered from 0.
  void Add(CodeView code);
  // After the last code. `go_on` is told how many sorts are done, and may end it.
  void Search(ThreadPool& pool, const std::function<bool(size_t)>& go_on);
  // Over all codes, each pair comes once.
  std::vector<uint32_t> PartnersOf(uint32_t code) const;

 private:
  // The count of differing signs, and the other code. Sorted, and filled up with the code itself.
  using Candidates = std::array<std::pair<uint32_t, uint32_t>, 4>;

  void SortOnce(size_t sort, absl::Mutex& keeping);

  const Code zero_;
  const size_t dimensions_;
  const size_t word_count_;
  // Dimensions are dealt out to a code's words in turn, so that each word has some of every part.
  std::vector<uint64_t> signs_;
  std::vector<Candidates> candidates_;
};

}  // namespace akin
