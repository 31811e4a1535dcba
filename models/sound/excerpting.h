#pragma once

#include <compare>

namespace akin {

// How much a model hears of a stretch: all of a short one, and excerpts spread evenly over the
// sounding part of a long one. The defaults are the standard way, by which a model that states none
// was trained, so they never change.
struct Excerpting {
  static constexpr int kMaxWholeSeconds = 600;

  int excerpt_count = 6;
  int excerpt_seconds = 10;
  // Up to this length a stretch is heard whole. No sound is longer.
  int whole_seconds = 63;
  // Only the first excerpt of so many is heard.
  int excerpt_stride = 1;

  auto operator<=>(const Excerpting&) const = default;  // NOLINT(modernize-use-nullptr)

  // An excerpt is long enough for every model, and the excerpts of a stretch do not overlap.
  bool IsValid() const {
    return excerpt_count >= 1 && excerpt_seconds >= 2 && whole_seconds <= kMaxWholeSeconds &&
           excerpt_count <= whole_seconds / excerpt_seconds && excerpt_stride >= 1 &&
           excerpt_stride <= excerpt_count;
  }
};

// What new models hear: 30 s of a song, as the three excerpts of the standard way that a
// fingerprint is taken of. Fingerprints therefore compare, whichever of the two ways a library has.
inline constexpr Excerpting kBriefExcerpting{.excerpt_stride = 2};

}  // namespace akin
