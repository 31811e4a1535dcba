#include "models/training/genre/calibration.h"

#include <cmath>
#include <map>

namespace akin {
namespace {

// A pull of each weight's logarithm towards their mean, worth this many clips. A small validation
// set tells how sure to be far better than which source to trust.
constexpr double kBalanceClips = 8;

}  // namespace

EvidenceWeights FitEvidenceWeights(std::span<const Matrix> evidence, std::span<const size_t> labels,
                                   const EvidenceWeights& start) {
  std::map<size_t, double> class_sizes;
  for (const size_t label : labels) ++class_sizes[label];
  // As in Platt scaling, n right answers are no proof of certainty.
  const double doubt = 1.0 / (labels.size() + 2);
  const auto loss = [&](const EvidenceWeights& weights) {
    double sum = 0;
    for (size_t i = 0; i < labels.size(); ++i) {
      const std::vector<float> probabilities = Combine(evidence[i], weights);
      double own = (1 - doubt) * std::log(probabilities[labels[i]]);
      for (const float probability : probabilities)
        own += doubt * std::log(probability) / probabilities.size();
      sum -= own * labels.size() / (class_sizes.size() * class_sizes[labels[i]]);
    }
    for (size_t a = 0; a < kEvidenceRows; ++a) {
      for (size_t b = 0; b < a; ++b) {
        if (start[a] == 0 || start[b] == 0) continue;
        sum += kBalanceClips *
               std::pow(std::log(weights[a] / start[a] * start[b] / weights[b]), 2) / 2;
      }
    }
    return sum;
  };

  // A pattern search in ever finer ratios; the last direction moves all weights together.
  EvidenceWeights best = start;
  double best_loss = loss(best);
  for (int round = 0; round < 120; ++round) {
    const float ratio = std::exp(0.5F * std::pow(0.95F, static_cast<float>(round)));
    for (size_t move = 0; move < 2 * (kEvidenceRows + 1); ++move) {
      EvidenceWeights trial = best;
      for (size_t row = 0; row < kEvidenceRows; ++row) {
        if (move / 2 == row || move / 2 == kEvidenceRows)
          trial[row] *= move % 2 == 0 ? ratio : 1 / ratio;
      }
      if (const double trial_loss = loss(trial); trial_loss < best_loss) {
        best = trial;
        best_loss = trial_loss;
      }
    }
  }
  return best;
}

}  // namespace akin
