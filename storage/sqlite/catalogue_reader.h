#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "storage/records.h"
#include "storage/sqlite/schema.h"
#include "storage/sqlite/sqlite.h"

namespace akin {

struct CatalogueCounts {
  int64_t tracks = 0;
  int64_t failed_sources = 0;
};

// The catalogue's queries, on a connection that the caller keeps to itself meanwhile. Where a
// function takes `visit`, returning false from it ends the query. Scans of tracks go on past rows
// that are too damaged to read.
class CatalogueReader {
 public:
  explicit CatalogueReader(Database& database) : database_(database) {}

  // The next models are only those that differ, and none unless a reindex is under way.
  absl::StatusOr<ModelFiles> Models(Stage stage = Stage::kCurrent) const;
  absl::StatusOr<int64_t> Edition() const;
  // That any track has ever had.
  absl::StatusOr<TrackId> HighestId() const;
  // What SQLite finds wrong with the file: up to 100 faults of each kind.
  absl::StatusOr<std::vector<std::string>> FileFaults() const;
  absl::StatusOr<CatalogueCounts> Counts() const;

  // NOT_FOUND for an unknown id.
  absl::StatusOr<Track> GetTrack(TrackId id) const;
  // In the order of their numbers; none for an unknown source.
  absl::StatusOr<std::vector<Track>> TracksOf(const SourceName& name) const;
  // In the order of their ids, from the first above `after`.
  absl::Status ScanTracks(TrackId after, const std::function<bool(Track)>& visit) const;

  // Whether the scans so far have passed over anything.
  bool met_damage() const { return met_damage_; }

  // Whether the next models have yet to hear a track.
  absl::StatusOr<bool> AwaitsReindex(TrackId id) const;
  absl::StatusOr<int64_t> CountAwaitingReindex() const;

  // NOT_FOUND for an unknown id, and at the next stage for a track that awaits it.
  absl::StatusOr<Analysis> GetAnalysis(TrackId id, Stage stage = Stage::kCurrent) const;
  // As stored, which the caller must check. Empty for an unknown id.
  absl::StatusOr<std::vector<float>> GetDescriptor(TrackId id, Role role,
                                                   Stage stage = Stage::kCurrent) const;
  // Empty for an unknown id.
  absl::StatusOr<Fingerprint> GetFingerprint(TrackId id) const;
  // Up to 10 tracks of the recording.
  absl::StatusOr<std::vector<TrackId>> TracksOfRecording(uint64_t recording) const;
  // Every track with its descriptor as stored, from the first above `after` up to `last`.
  absl::Status ScanDescriptors(Role role,
                               const std::function<bool(const Track&, std::vector<float>)>& visit,
                               TrackId after = 0, TrackId last = INT64_MAX) const;

  absl::StatusOr<std::optional<Source>> FindSource(const SourceName& name) const;
  // Of one origin and in the order of their URIs, from the first above `after`, each with the
  // number of its tracks.
  absl::Status ScanSources(const SourceName& prefix, const std::string& after,
                           const std::function<bool(const Source&, int track_count)>& visit) const;
  // Up to 100 files of the origin with this audio.
  absl::StatusOr<std::vector<std::string>> UrisOfAudio(const std::string& origin,
                                                       const std::string& audio_hash) const;
  // Of any origin.
  absl::StatusOr<std::vector<int64_t>> SourceIdsUnder(const std::string& uri_prefix) const;

 private:
  // `sql` selects the tracks with ids from ?1 to ?2 in order, and may use the role as ?3.
  absl::Status ScanPastDamage(const std::string& sql, TrackId first, TrackId last, Role role,
                              const std::function<bool(Track, SqlRow&)>& visit) const;

  Database& database_;
  mutable bool met_damage_ = false;
};

}  // namespace akin
