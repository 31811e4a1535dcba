#include "models/training/genre/sharpness.h"

#include <algorithm>
#include <cmath>

#include "models/math/kernels.h"
#include "models/training/neural/backpropagation.h"

namespace akin {
namespace {

constexpr float kBluntest = 0.25F;
constexpr size_t kMinDecidingAnswers = 200;
constexpr int kCandidates = 64;

double LossAt(float sharpness, const std::vector<HeldOutAnswer>& answers) {
  double loss = 0;
  for (const HeldOutAnswer& answer : answers) {
    std::vector<float> logits = answer.logits;
    Scale(sharpness, logits);
    loss += CandidateLoss(answer.genres, logits);
  }
  return loss;
}

float SharpnessOf(const std::vector<HeldOutAnswer>& answers) {
  std::vector<float> candidates(kCandidates);
  for (int step = 0; step < kCandidates; ++step) {
    candidates[step] = kBluntest * std::exp2(step / 20.0F);
  }
  return std::ranges::min(candidates, {},
                          [&](float candidate) { return LossAt(candidate, answers); });
}

}  // namespace

float FitSharpness(const std::map<size_t, std::vector<HeldOutAnswer>>& by_source) {
  std::vector<HeldOutAnswer> all;
  float sharpest = 0;
  for (const auto& [source, answers] : by_source) {
    all.insert(all.end(), answers.begin(), answers.end());
    if (answers.size() >= kMinDecidingAnswers) sharpest = std::max(sharpest, SharpnessOf(answers));
  }
  return all.empty() ? 1 : std::max(sharpest, SharpnessOf(all));
}

}  // namespace akin
