#pragma once

#include <span>
#include <vector>

namespace akin {

// Gives out the places of some scores, from the lowest up. A search takes only a few, for which
// sorting them or building a heap would cost more than working them out.
class LowestFirst {
 public:
  // `scores` must outlive it, and are overwritten as they are taken.
  explicit LowestFirst(std::span<float> scores);

  // Infinite once all are taken.
  float lowest() const { return lowest_; }
  // The place of lowest(), which must be finite.
  size_t Take();

 private:
  std::span<float> Block(size_t block) const;

  const std::span<float> scores_;
  std::vector<float> lowest_of_blocks_;
  float lowest_;
};

}  // namespace akin
