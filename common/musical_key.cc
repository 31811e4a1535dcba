#include "common/musical_key.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "common/text.h"

namespace akin {
namespace {

std::optional<MusicalKey> ParseWheelPosition(absl::string_view text) {
  int number = 0;
  if (!absl::SimpleAtoi(text.substr(0, text.size() - 1), &number) || number < 1 || number > 12)
    return std::nullopt;
  const char letter = text.back();
  if (letter == 'a' || letter == 'b') return MusicalKey::AtFifths(number - 8, letter == 'a');
  if (letter == 'm' || letter == 'd') return MusicalKey::AtFifths(number - 1, letter == 'm');
  return std::nullopt;
}

}  // namespace

std::optional<MusicalKey> MusicalKey::Parse(absl::string_view text) {
  const std::string folded = absl::StrReplaceAll(
      FoldName(text),
      {{" ", ""}, {"-", ""}, {"♯", "#"}, {"sharp", "#"}, {"♭", "b"}, {"flat", "b"}});
  if (folded.empty()) return std::nullopt;
  if (folded.front() < 'a' || folded.front() > 'g') return ParseWheelPosition(folded);
  int tonic = static_cast<int>(absl::string_view("c d ef g a b").find(folded.front()));
  absl::string_view mode = absl::string_view(folded).substr(1);
  if (absl::ConsumePrefix(&mode, "#")) {
    ++tonic;
  } else if (absl::ConsumePrefix(&mode, "b")) {
    tonic += 11;
  }
  const bool is_minor = mode == "m" || mode == "min" || mode == "minor";
  if (!is_minor && !mode.empty() && mode != "maj" && mode != "major") return std::nullopt;
  return MusicalKey{tonic % 12, is_minor};
}

MusicalKey MusicalKey::AtFifths(int fifths, bool is_minor) {
  return {((fifths % 12 + 12) * 7 + (is_minor ? 9 : 0)) % 12, is_minor};
}

std::string MusicalKey::Name() const {
  constexpr std::array kTonics = {"C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B"};
  return absl::StrCat(kTonics.at(tonic), is_minor ? " minor" : " major");
}

std::array<MusicalKey, 4> MusicalKey::Compatible() const {
  return {*this, AtFifths(fifths(), !is_minor), AtFifths(fifths() + 1, is_minor),
          AtFifths(fifths() - 1, is_minor)};
}

}  // namespace akin
