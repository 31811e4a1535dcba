#include "storage/search/lowest_first.h"

#include <algorithm>
#include <cmath>

#include "models/math/kernels.h"

namespace akin {
namespace {

constexpr size_t kScoresInBlock = 64;

AKIN_VECTOR_LOOPS float Lowest(std::span<const float> scores) {
  float lowest = INFINITY;
#pragma omp simd reduction(min : lowest)
  for (size_t i = 0; i < scores.size(); ++i)  // NOLINT(modernize-loop-convert)
    lowest = scores[i] < lowest ? scores[i] : lowest;
  return lowest;
}

size_t PlaceOf(float score, std::span<const float> scores) {
  return std::ranges::find(scores, score) - scores.begin();
}

}  // namespace

LowestFirst::LowestFirst(std::span<float> scores)
    : scores_(scores), lowest_of_blocks_((scores.size() + kScoresInBlock - 1) / kScoresInBlock) {
  for (size_t block = 0; block < lowest_of_blocks_.size(); ++block)
    lowest_of_blocks_[block] = Lowest(Block(block));
  lowest_ = Lowest(lowest_of_blocks_);
}

std::span<float> LowestFirst::Block(size_t block) const {
  const size_t first = block * kScoresInBlock;
  return scores_.subspan(first, std::min(kScoresInBlock, scores_.size() - first));
}

size_t LowestFirst::Take() {
  const size_t block = PlaceOf(lowest_, lowest_of_blocks_);
  const size_t place = block * kScoresInBlock + PlaceOf(lowest_, Block(block));
  scores_[place] = INFINITY;
  lowest_of_blocks_[block] = Lowest(Block(block));
  lowest_ = Lowest(lowest_of_blocks_);
  return place;
}

}  // namespace akin
