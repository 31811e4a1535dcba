#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "models/analysis/analyser.h"
#include "models/audio/sound.h"

// What the catalogue stores. A source is a file; a track is a stretch of one.

namespace akin {

// Positive, and never used again once its track is removed.
using TrackId = int64_t;

// Which machine sent a file, and its name there. Both are opaque.
struct SourceName {
  std::string origin;
  std::string uri;

  auto operator<=>(const SourceName&) const = default;
};

struct Source {
  SourceName name;
  // Chosen by the sender, such that it changes when the file does.
  std::string stamp;
  std::string audio_hash;
  // Why the file with this stamp was refused, if it was. Tracks of an earlier version remain.
  std::string failure;
};

// Values that take the place of a file's own tags, also after it is added again.
struct TagEdits {
  std::optional<std::string> title;
  std::optional<std::string> artist;
  std::optional<std::string> album;
  std::optional<std::string> genre;
  std::optional<int> year;
};

struct TrackEdit {
  std::variant<TrackId, SourceName> target;
  // Drops the earlier edits first.
  bool reset = false;
  TagEdits tags;
};

struct NewTrack {
  // Identifies it within its source: 0 for a whole file.
  int number = 0;
  TimeRange range;
  double duration_seconds = 0;
  uint64_t recording = 0;
  Tags file_tags;
  // Added to those that the track has.
  TagEdits edits;
  Analysis analysis;
  // By the coming models, during a reindex.
  std::optional<Analysis> next_analysis;
};

struct Track {
  TrackId id = 0;
  int64_t source_id = 0;
  SourceName source;
  int number = 0;
  double start_seconds = 0;
  double duration_seconds = 0;
  uint64_t recording = 0;
  // With the edits applied.
  Tags tags;
  std::string predicted_genre;
};

// How a source came by its name. Both are URIs of its own origin.
struct Move {
  // Earlier names. The first that has the same audio gives its tracks.
  std::vector<std::string> from;
  // If not empty, where other audio that has the name goes, instead of being replaced.
  std::string displaced_to;
};

// What a write did to the tracks.
struct TrackChanges {
  std::vector<Track> written;
  std::vector<TrackId> removed;
  bool moved = false;
  // Positions of the edits that found no track.
  std::vector<int> unmatched_edits;
};

}  // namespace akin
