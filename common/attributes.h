#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/limits.h"
#include "common/status.h"

// What a track has besides its place and its sound. Reading tags, storage, edits, filters, options,
// tables and exports all follow from kAttributes. A new one needs an entry here, its fields in
// akin.proto, and its columns in a step of the schema.

namespace akin {

struct Attribute {
  // The text of kNames may hold several, and that of kKey is a MusicalKey's name.
  enum Type { kName, kNames, kKey, kInteger, kReal, kSeconds };
  // Only a tag can be edited.
  enum Source { kTag, kAnalysis };
  enum Matching { kNoFilter, kAsName, kAsArtist, kInRange };

  // Of its column, of its heading in tables, and of its field in Track and TagEdits.
  const char* name;
  Type type;
  Source source;
  // Where a file may have a tag, as keys of FileTags, best first and with spaces between.
  const char* tag_keys = "";
  // For kNames: where a file may list them one by one, and the field of Track that does.
  const char* list_keys = "";
  const char* list_field = "";
  // The attribute whose value it has where neither an edit nor its file gives one.
  std::string_view stand_in_name = {};
  // Whether it is true of one song only, and not of the other cuts of the same file.
  bool is_of_one_song = false;
  // The bounds of a number. One below them stands for unknown, where there must be a number.
  double least = 0;
  double most = 0;

  Matching matching = kNoFilter;
  // Its field in Criteria, and its option in the CLI with the end of that option's help.
  const char* criterion = "";
  const char* option = "";
  const char* option_help = "";
  // In `akin info`, if that is not its name.
  const char* label = name;

  constexpr size_t index() const;
  constexpr bool is_number() const { return type >= kInteger; }
  // Null if it has none.
  constexpr const Attribute* stand_in() const;
};

inline constexpr std::array kAttributes = {
    Attribute{.name = "title",
              .type = Attribute::kName,
              .source = Attribute::kTag,
              .tag_keys = "TITLE",
              .is_of_one_song = true},
    Attribute{.name = "artist",
              .type = Attribute::kNames,
              .source = Attribute::kTag,
              .tag_keys = "ARTIST AUTHOR ARTISTS ALBUMARTIST",
              .list_keys = "ARTISTS WM/ARTISTS",
              .list_field = "artists",
              .matching = Attribute::kAsArtist,
              .criterion = "artists",
              .option = "artist",
              .option_help = "this artist"},
    Attribute{.name = "album",
              .type = Attribute::kName,
              .source = Attribute::kTag,
              .tag_keys = "ALBUM",
              .matching = Attribute::kAsName,
              .criterion = "albums",
              .option = "album",
              .option_help = "this album"},
    Attribute{.name = "year",
              .type = Attribute::kInteger,
              .source = Attribute::kTag,
              .tag_keys =
                  "DATE YEAR WM/YEAR RELEASEDATE DATERELEASED DATERECORDED ORIGINALDATE "
                  "ORIGINALYEAR ORIGYEAR TDOR TORY WM/ORIGINALRELEASETIME WM/ORIGINALRELEASEYEAR",
              .least = 1,
              .most = 9999,
              .matching = Attribute::kInRange,
              .criterion = "year",
              .option = "year",
              .option_help = "these years: 1969, 1960-1979 or 1990-"},
    Attribute{.name = "genre",
              .type = Attribute::kNames,
              .source = Attribute::kTag,
              .tag_keys = "GENRE",
              .list_field = "genres",
              .stand_in_name = "accepted_genre",
              .matching = Attribute::kAsName,
              .criterion = "genres",
              .option = "genre",
              .option_help = "this genre tag"},
    Attribute{.name = "predicted_genre",
              .type = Attribute::kName,
              .source = Attribute::kAnalysis,
              .matching = Attribute::kAsName,
              .criterion = "predicted_genres",
              .option = "predicted-genre",
              .option_help = "this predicted genre",
              .label = "predicted"},
    Attribute{.name = "duration_seconds",
              .type = Attribute::kSeconds,
              .source = Attribute::kAnalysis,
              .is_of_one_song = true,
              .most = kMaxDurationSeconds,
              .matching = Attribute::kInRange,
              .criterion = "duration_seconds",
              .option = "length",
              .option_help = "these lengths: 2:00-5:30, 0-90 or 10:00-",
              .label = "length"},
    Attribute{.name = "album_artist",
              .type = Attribute::kNames,
              .source = Attribute::kTag,
              .tag_keys = "ALBUMARTIST",
              .matching = Attribute::kAsArtist,
              .criterion = "album_artists",
              .option = "album-artist",
              .option_help = "this album artist",
              .label = "album artist"},
    Attribute{.name = "track_number",
              .type = Attribute::kInteger,
              .source = Attribute::kTag,
              .tag_keys = "TRACKNUMBER TRACK PARTNUMBER",
              .is_of_one_song = true,
              .least = 1,
              .most = 9999,
              .label = "track"},
    Attribute{.name = "disc_number",
              .type = Attribute::kInteger,
              .source = Attribute::kTag,
              .tag_keys = "DISCNUMBER DISC",
              .least = 1,
              .most = 9999,
              .label = "disc"},
    Attribute{.name = "bpm",
              .type = Attribute::kReal,
              .source = Attribute::kTag,
              .tag_keys = "BPM TBPM TEMPO",
              .stand_in_name = "predicted_bpm",
              .is_of_one_song = true,
              .least = 1,
              .most = 999,
              .matching = Attribute::kInRange,
              .criterion = "bpm",
              .option = "bpm",
              .option_help = "these tempos: 120-126 or 140-"},
    Attribute{.name = "key",
              .type = Attribute::kKey,
              .source = Attribute::kTag,
              .tag_keys = "INITIALKEY KEY TKEY WM/INITIALKEY",
              .stand_in_name = "predicted_key",
              .is_of_one_song = true,
              .matching = Attribute::kAsName,
              .criterion = "keys",
              .option = "in-key",
              .option_help = "this key: Am, 8A or \"Eb major\""},
    Attribute{.name = "energy",
              .type = Attribute::kReal,
              .source = Attribute::kAnalysis,
              .is_of_one_song = true,
              .most = 1,
              .matching = Attribute::kInRange,
              .criterion = "energy",
              .option = "energy",
              .option_help = "this energy, from 0 to 1: 0.7-"},
    Attribute{.name = "valence",
              .type = Attribute::kReal,
              .source = Attribute::kAnalysis,
              .is_of_one_song = true,
              .most = 1,
              .matching = Attribute::kInRange,
              .criterion = "valence",
              .option = "valence",
              .option_help = "this valence, from 0 for gloomy to 1 for cheerful: -0.4"},
    Attribute{.name = "instrumental",
              .type = Attribute::kReal,
              .source = Attribute::kAnalysis,
              .is_of_one_song = true,
              .most = 1,
              .matching = Attribute::kInRange,
              .criterion = "instrumental",
              .option = "instrumental",
              .option_help = "this likelihood of having no voice, from 0 to 1: 0.5-"},
    Attribute{.name = "mood",
              .type = Attribute::kName,
              .source = Attribute::kAnalysis,
              .is_of_one_song = true,
              .matching = Attribute::kAsName,
              .criterion = "moods",
              .option = "mood",
              .option_help = "this mood: calm, happy, sad or tense"},
    Attribute{.name = "predicted_bpm",
              .type = Attribute::kReal,
              .source = Attribute::kAnalysis,
              .is_of_one_song = true,
              .least = 1,
              .most = 999,
              .label = "heard bpm"},
    Attribute{.name = "predicted_key",
              .type = Attribute::kKey,
              .source = Attribute::kAnalysis,
              .is_of_one_song = true,
              .label = "heard key"},
    Attribute{.name = "accepted_genre",
              .type = Attribute::kName,
              .source = Attribute::kTag,
              .is_of_one_song = true,
              .label = "accepted"},
};

constexpr size_t Attribute::index() const { return this - kAttributes.data(); }

constexpr const Attribute* Attribute::stand_in() const {
  if (stand_in_name.empty()) return nullptr;
  return std::ranges::find(kAttributes, stand_in_name, &Attribute::name);
}

// By its name or its label, in any case and with any separator. INVALID_ARGUMENT lists them.
absl::StatusOr<const Attribute*> FindAttribute(const std::string& name);

consteval const Attribute& AttributeNamed(std::string_view name) {
  return *std::ranges::find(kAttributes, name, &Attribute::name);
}

// Those that mean something to akin itself.
inline constexpr const Attribute& kTitle = AttributeNamed("title");
inline constexpr const Attribute& kArtist = AttributeNamed("artist");
inline constexpr const Attribute& kAlbum = AttributeNamed("album");
inline constexpr const Attribute& kGenre = AttributeNamed("genre");
inline constexpr const Attribute& kPredictedGenre = AttributeNamed("predicted_genre");
inline constexpr const Attribute& kYear = AttributeNamed("year");
inline constexpr const Attribute& kDuration = AttributeNamed("duration_seconds");
inline constexpr const Attribute& kAlbumArtist = AttributeNamed("album_artist");
inline constexpr const Attribute& kTrackNumber = AttributeNamed("track_number");
inline constexpr const Attribute& kDiscNumber = AttributeNamed("disc_number");
inline constexpr const Attribute& kBpm = AttributeNamed("bpm");
inline constexpr const Attribute& kMusicalKey = AttributeNamed("key");
inline constexpr const Attribute& kEnergy = AttributeNamed("energy");
inline constexpr const Attribute& kValence = AttributeNamed("valence");
inline constexpr const Attribute& kInstrumental = AttributeNamed("instrumental");
inline constexpr const Attribute& kMood = AttributeNamed("mood");
inline constexpr const Attribute& kPredictedBpm = AttributeNamed("predicted_bpm");
inline constexpr const Attribute& kPredictedKey = AttributeNamed("predicted_key");
inline constexpr const Attribute& kAcceptedGenre = AttributeNamed("accepted_genre");

// Those that a library knows only with a traits model, or from tags.
inline constexpr std::array kTraitAttributes = {&kBpm,     &kMusicalKey,   &kEnergy,
                                                &kValence, &kInstrumental, &kMood};
// By whether energy is high, and then by whether valence is.
inline constexpr std::array<std::string_view, 4> kMoods = {"sad", "calm", "tense", "happy"};

// Of one attribute: a name in valid UTF-8, a number, or neither when it is unknown.
struct Value {
  std::string text;
  std::optional<double> number;
  // The names that `text` stands for, where it does not show them: "A & B" may be one or two.
  std::vector<std::string> listed = {};

  static Value OfName(std::string name) { return {std::move(name), std::nullopt}; }
  // Unknown outside the attribute's bounds.
  static Value OfNumber(const Attribute& attribute, double number);
  // From what a file's tag says, which may be any bytes.
  static Value OfTag(const Attribute& attribute, const std::string& bytes);
  // From what a user wrote for a tag. Empty text and 0 are unknown; INVALID_ARGUMENT names a fault.
  static absl::StatusOr<Value> Parse(const Attribute& attribute, const std::string& text);

  bool is_known() const { return !text.empty() || number; }
  // Empty when unknown.
  std::string ToString() const;
  // Those that are listed, or else the parts of the text between ";" and " / ".
  std::vector<std::string> Names() const;
  // Takes any bytes.
  void SetNames(const std::vector<std::string>& names);

  // ToString with the listed names, and the way back for an attribute of kNames.
  std::string Packed() const;
  static Value OfPacked(absl::string_view packed);

  bool operator==(const Value&) const = default;
};

template <typename T>
class PerAttribute {
 public:
  T& operator[](const Attribute& attribute) { return values_[attribute.index()]; }
  const T& operator[](const Attribute& attribute) const { return values_[attribute.index()]; }

  bool operator==(const PerAttribute&) const = default;

 private:
  std::array<T, kAttributes.size()> values_{};
};

using Attributes = PerAttribute<Value>;
// Values that take the place of a file's own tags. One that is set but unknown clears its tag.
using TagEdits = PerAttribute<std::optional<Value>>;

// Puts the values that `edits` sets into some Attributes or TagEdits.
template <typename T>
void Apply(const TagEdits& edits, PerAttribute<T>& values) {
  for (const Attribute& attribute : kAttributes) {
    if (const std::optional<Value>& edit = edits[attribute]) values[attribute] = *edit;
  }
}

}  // namespace akin
