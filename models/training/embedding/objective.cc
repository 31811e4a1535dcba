#include "models/training/embedding/objective.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/math/kernels.h"
#include "models/training/neural/backpropagation.h"

namespace akin {
namespace {

constexpr float kPairSharpness = 8;

// InfoNCE: each window of a pair must pick its partner from the batch, by cosine. Other windows of
// its artist are left out of the choice.
float PairLoss(const WindowBatch& batch, MatrixView values, Matrix& slopes) {
  Matrix units(values);
  for (size_t r = 0; r < units.rows(); ++r) ScaleToUnitLength(units.row(r));
  const Matrix cosines = Multiply(Plain(units), Transposed(units));
  Matrix cosine_slopes(units.rows(), units.rows());
  float loss = 0;
  for (size_t r = 0; r < 2 * batch.pair_count; ++r) {
    const size_t partner = r ^ 1;
    const std::span<float> logits = cosine_slopes.row(r);
    for (size_t c = 0; c < logits.size(); ++c) {
      const bool counts = c == partner || batch.pieces[c]->artist != batch.pieces[r]->artist;
      logits[c] = counts ? kPairSharpness * cosines(r, c) : -INFINITY;
    }
    loss += CandidateLoss(std::array{partner}, logits);
    Scale(kPairSharpness, logits);
  }
  slopes = Multiply(Plain(cosine_slopes), Plain(units));
  AddProduct(Transposed(cosine_slopes), Plain(units), 1, slopes.values());
  for (size_t r = 0; r < units.rows(); ++r) {
    AddScaled(units.row(r), -Dot(units.row(r), slopes.row(r)), slopes.row(r));
    Scale(1 / std::sqrt(Dot(values.row(r), values.row(r)) + 1e-12F), slopes.row(r));
  }
  return loss;
}

}  // namespace

size_t Objective::FirstLogit(size_t label_column) const {
  return std::accumulate(name_counts.begin(), name_counts.begin() + label_column, teacher_values);
}

float Objective::Loss(const WindowBatch& batch, const Matrix& outputs, Matrix& slopes) const {
  slopes = Matrix(outputs.rows(), outputs.cols());
  Matrix pair_slopes;
  float loss =
      pair_weight *
      PairLoss(batch, outputs.view().Cols(first_pair_value(), output_count()), pair_slopes);
  for (size_t r = 0; r < outputs.rows(); ++r) {
    AddScaled(pair_slopes.row(r), pair_weight, slopes.row(r).subspan(first_pair_value()));
    for (size_t c = 0; c < batch.targets[r].size(); ++c) {
      const float error = outputs(r, c) - batch.targets[r][c];
      loss += error * error;
      slopes(r, c) = 2 * error;
    }
    for (size_t column = 0; column < name_counts.size(); ++column) {
      const std::vector<size_t>& candidates = batch.pieces[r]->labels[column];
      if (candidates.empty()) continue;
      const std::span<float> logits =
          slopes.row(r).subspan(FirstLogit(column), name_counts[column]);
      std::copy_n(&outputs.row(r)[FirstLogit(column)], logits.size(), logits.begin());
      loss += label_weight * CandidateLoss(candidates, logits);
      Scale(label_weight, logits);
    }
  }
  return loss;
}

}  // namespace akin
