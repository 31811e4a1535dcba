#pragma once

#include <cmath>
#include <cstddef>

// Distance space normalisation (Seyerlehner, 2010). Some tracks are near to everything and others
// to nothing; measuring a distance against what is usual for its two ends evens that out.

namespace akin {

// Each track is measured against the recordings with the lowest keys. Keys are hashes of the audio,
// so this is a random sample that does not depend on the order in which music arrived.
inline constexpr size_t kReferenceSampleSize = 1000;

// Of one track's distances to the reference sample, leaving out its own recording.
struct DistanceSpread {
  float mean;
  float variance;
};

// From `count` distances. Two imagined ones of the `typical` kind keep the variance positive in a
// library of one or two tracks, and vanish in a larger one.
inline DistanceSpread SpreadOf(size_t count, double sum, double sum_of_squares,
                               const DistanceSpread& typical) {
  constexpr double kImagined = 2;
  const double scatter = count == 0 ? 0 : std::fmax(sum_of_squares - sum * sum / count, 0);
  return {static_cast<float>((sum + kImagined * typical.mean) / (count + kImagined)),
          static_cast<float>((scatter + kImagined * typical.variance) / (count + kImagined))};
}

// How many deviations `distance` lies above the mean of both tracks' distances taken together.
inline float StandardScore(float distance, const DistanceSpread& a, const DistanceSpread& b) {
  const float half_gap = (a.mean - b.mean) / 2;
  return (distance - (a.mean + b.mean) / 2) /
         std::sqrt((a.variance + b.variance) / 2 + half_gap * half_gap);
}

// A standard score as users see it: between 0 and 1, with 0.5 for an ordinary pair.
inline double ScoreToDistance(double score) { return 1 / (1 + std::exp(-score)); }

}  // namespace akin
