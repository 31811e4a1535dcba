#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/attributes.h"
#include "common/track_labels.h"
#include "storage/facets.h"

// What a catalogue stores. A source is a file; a track is a stretch of one.

namespace akin {

// The models that answer, or those that a reindex is moving to.
enum class Stage { kCurrent, kNext };

// Which machine sent a file, and its name there. Both are opaque.
struct SourceName {
  std::string origin;
  std::string uri;

  auto operator<=>(const SourceName&) const = default;
};

struct Source {
  SourceName name;
  // Chosen by the sender, such that it changes when the file does. Empty if it must be sent again.
  std::string stamp;
  // Of the last version that was stored.
  std::string audio_hash;
  // Why the file with this stamp was refused, if it was.
  std::string failure;
  // Of the code that read its tags and times.
  int survey_version = 0;
  // The file was not there when a scan last looked.
  bool is_away = false;
  // Chosen by the sender, such that it changes only when the file's bytes do.
  std::string content = {};
};

struct SourceSummary {
  Source source;
  int present_count = 0;
  int missing_count = 0;
};

struct Track {
  TrackId id = 0;
  int64_t source_id = 0;
  // For a missing track, where it was last.
  SourceName source;
  // 0 for a whole file. Only missing tracks of a source may share one.
  int number = 0;
  double start_seconds = 0;
  uint64_t recording = 0;
  bool is_missing = false;
  // What its file and its analysis say.
  Attributes own;
  TagEdits edits;
  // They share the checksum of the edits.
  TrackLabels labels;
  // These do not match their checksums, and go on not matching when the track is saved.
  bool has_damaged_facts = false;
  bool has_damaged_edits = false;

  // With the edits applied.
  const Value& Tagged(const Attribute& attribute) const {
    const std::optional<Value>& edit = edits[attribute];
    return edit ? *edit : own[attribute];
  }
  // And with the stand-in of one that is unknown.
  const Value& operator[](const Attribute& attribute) const {
    const Value& value = Tagged(attribute);
    if (value.is_known() || attribute.stand_in_name.empty()) return value;
    return Tagged(*attribute.stand_in());
  }
  double duration_seconds() const { return own[kDuration].number.value_or(0); }
  bool is_damaged() const { return has_damaged_facts || has_damaged_edits; }
};

Facets FacetsOf(const Track& track);

struct CatalogueCounts {
  int64_t present_tracks = 0;
  int64_t missing_tracks = 0;
  int64_t failed_sources = 0;
};

// One state of a catalogue's tracks. Each write that changes any makes the next.
struct Revision {
  int64_t number = 0;
  // Random, so that no other catalogue, nor a copy of this one that went its own way, has the same.
  int64_t mark = 0;

  bool operator==(const Revision&) const = default;
};

}  // namespace akin
