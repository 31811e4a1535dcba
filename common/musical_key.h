#pragma once

#include <array>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace akin {

struct MusicalKey {
  // Semitones above C.
  int tonic = 0;
  bool is_minor = false;

  // "F# minor", "Gbm", "E♭", Camelot's "11A" or Open Key's "4m", in any case.
  static std::optional<MusicalKey> Parse(absl::string_view text);
  // `fifths` goes round the circle of fifths from C major and A minor, and may be any number.
  static MusicalKey AtFifths(int fifths, bool is_minor);

  // From 0 to 11.
  int fifths() const { return (tonic + (is_minor ? 3 : 0)) * 7 % 12; }
  // "Eb major" or "F# minor".
  std::string Name() const;
  // Those that DJs mix it with: itself, its relative, and a fifth to either side.
  std::array<MusicalKey, 4> Compatible() const;

  bool operator==(const MusicalKey&) const = default;
};

}  // namespace akin
