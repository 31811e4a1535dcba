#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

// Some tracks are near to everything and others to nothing. Measuring a distance against what is
// usual for its two ends evens that out. The result is a score: about 0 for an ordinary pair, and
// a few deviations below for neighbours.

namespace akin {

enum class HubCorrection { kStandardScore, kReach };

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

// Distance space normalisation (Seyerlehner, 2010): how many deviations `distance` lies above the
// mean of both tracks' distances taken together.
[[gnu::always_inline]] inline float StandardScore(float distance, const DistanceSpread& a,
                                                  const DistanceSpread& b) {
  const float half_gap = (a.mean - b.mean) / 2;
  return (distance - (a.mean + b.mean) / 2) /
         std::sqrt((a.variance + b.variance) / 2 + half_gap * half_gap);
}

// The distance at which a track's nearest few percent begin.
[[gnu::always_inline]] inline float Reach(const DistanceSpread& track) {
  return track.mean - 1.75F * std::sqrt(track.variance);
}

// Takes off `share` of each end's reach. Hubs are made in that tail, so this leaves fewer of them
// at the same precision.
[[gnu::always_inline]] inline float ReachScore(float distance, const DistanceSpread& a,
                                               const DistanceSpread& b,
                                               const DistanceSpread& typical, float share) {
  float penalty = share * (2 * Reach(typical) - Reach(a) - Reach(b));
  // Copies shorten each other's reach in a small library, and must still come first.
  const float nearness = distance / (0.15F * typical.mean);
  penalty *= penalty > 0 && nearness < 1 ? nearness : 1;
  return (distance + penalty - typical.mean) / std::sqrt(typical.variance);
}

// A score as users see it: between 0 and 1, with 0.5 for an ordinary pair.
inline double ScoreToDistance(double score) { return 1 / (1 + std::exp(-score)); }

}  // namespace akin
