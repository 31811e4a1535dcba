#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "common/limits.h"

// What a track has besides its place and its sound. Reading tags, storage, edits, filters, options,
// tables and exports all follow from kAttributes. A new one needs an entry here, its fields in
// akin.proto, and its columns in a step of the schema.

namespace akin {

struct Attribute {
  enum Type { kName, kInteger, kSeconds };
  // Only a tag can be edited.
  enum Source { kTag, kAnalysis };
  enum Matching { kNoFilter, kAsName, kAsArtist, kInRange };

  // Of its column, of its heading in tables, and of its field in Track and TagEdits.
  const char* name;
  Type type;
  Source source;
  // Where FFmpeg may have a tag, best first, with spaces between.
  const char* tag_keys = "";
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
  constexpr bool is_number() const { return type != kName; }
};

inline constexpr std::array kAttributes = {
    Attribute{.name = "title",
              .type = Attribute::kName,
              .source = Attribute::kTag,
              .tag_keys = "title",
              .is_of_one_song = true},
    Attribute{.name = "artist",
              .type = Attribute::kName,
              .source = Attribute::kTag,
              .tag_keys = "artist album_artist author",
              .matching = Attribute::kAsArtist,
              .criterion = "artists",
              .option = "artist",
              .option_help = "this artist"},
    Attribute{.name = "album",
              .type = Attribute::kName,
              .source = Attribute::kTag,
              .tag_keys = "album",
              .matching = Attribute::kAsName,
              .criterion = "albums",
              .option = "album",
              .option_help = "this album"},
    Attribute{.name = "year",
              .type = Attribute::kInteger,
              .source = Attribute::kTag,
              .tag_keys = "date year WM/Year",
              .least = 1,
              .most = 9999,
              .matching = Attribute::kInRange,
              .criterion = "year",
              .option = "year",
              .option_help = "these years: 1969, 1960-1979 or 1990-"},
    Attribute{.name = "genre",
              .type = Attribute::kName,
              .source = Attribute::kTag,
              .tag_keys = "genre",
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
};

constexpr size_t Attribute::index() const { return this - kAttributes.data(); }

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

// Of one attribute: a name in valid UTF-8, a number, or neither when it is unknown.
struct Value {
  std::string text;
  std::optional<double> number;

  static Value OfName(std::string name) { return {std::move(name), std::nullopt}; }
  // Unknown outside the attribute's bounds.
  static Value OfNumber(const Attribute& attribute, double number);
  // From what a file's tag says, which may be any bytes.
  static Value OfTag(const Attribute& attribute, const std::string& bytes);

  bool is_known() const { return !text.empty() || number; }
  // Empty when unknown.
  std::string ToString() const;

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
