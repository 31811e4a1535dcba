#pragma once

#include <vector>

#include "models/training/embedding/window_sampler.h"

namespace akin {

// What an encoder is trained for. One more linear layer, the head, turns its features into the
// teacher's vector, a logit for each name of each label column, and a vector that pairs share.
struct Objective {
  static constexpr size_t kPairValues = 64;

  size_t teacher_values = 0;
  std::vector<size_t> name_counts;
  // Of the losses, beside the squared distance from the teacher's vector.
  float label_weight = 0;
  float pair_weight = 0;

  // Among the head's outputs. The pairs' values follow those of the last column.
  size_t FirstLogit(size_t label_column) const;
  size_t first_pair_value() const { return FirstLogit(name_counts.size()); }
  size_t output_count() const { return first_pair_value() + kPairValues; }

  // Summed over the batch, with its slope at each output.
  float Loss(const WindowBatch& batch, const Matrix& outputs, Matrix& slopes) const;
};

}  // namespace akin
