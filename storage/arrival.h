#pragma once

#include "storage/catalogue.h"

// What it means that a file has arrived: which of the library's tracks are its tracks.

namespace akin {

struct NewTrack {
  // Identifies it within its source: 0 for a whole file.
  int number = 0;
  double start_seconds = 0;
  uint64_t recording = 0;
  // Without those that follow from the analysis.
  Attributes own;
  // Added to those that the track has.
  TagEdits edits;
  Analysis analysis;
  // By the coming models, during a reindex.
  std::optional<Analysis> next_analysis;
};

// AddRequest in akin.proto has the meaning of the fields that share its names.
struct Arrival {
  Source source;
  std::vector<NewTrack> tracks;
  std::vector<std::string> moved_from;
  std::string displaced_uri;
  bool follow_audio = false;
  TrackLabels labels = {};
};

struct Placed {
  // As stored, one for each of the arrival's.
  std::vector<Track> tracks;
  // Some came from another file.
  bool has_moved = false;
  // None continues an earlier track.
  bool is_all_new = false;
  int gone_missing_count = 0;
};

// Stores a file, and forgets no track. Each of its tracks continues the first of these that exists,
// and is otherwise new:
//  1. unless ids follow the audio or the file has moved: that of its number in this file;
//  2. that of the same recording, and then that of the same audio and number, in this file or in
//     the one that it has moved from;
//  3. the same recording in another encoding in this file, or in any among the origin's loose
//  tracks.
//     Of several there, only one whose URI differs in nothing but its extension is certain enough;
//  4. that of its number in this file, unless something shows it to be another song.
// The tracks that are left over go missing. New ones inherit the edits and labels that all the
// earlier tracks of the same audio shared.
absl::StatusOr<Placed> PutSource(CatalogueWriter& catalogue, const Arrival& arrival);

// Whether PutSource would give it a loose track.
absl::StatusOr<bool> WouldTakeOver(const CatalogueReader& catalogue, const Arrival& arrival);

}  // namespace akin
