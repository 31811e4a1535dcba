#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "storage/records.h"
#include "storage/sqlite.h"

namespace akin {

struct CatalogueCounts {
  int64_t tracks = 0;
  int64_t failed_sources = 0;
};

// The catalogue's queries, on a connection that the caller keeps to itself meanwhile. Where a
// function takes `visit`, returning false from it ends the query.
class CatalogueReader {
 public:
  explicit CatalogueReader(Database& database) : database_(database) {}

  absl::StatusOr<ModelFiles> Models() const;
  absl::StatusOr<CatalogueCounts> Counts() const;

  // NOT_FOUND for an unknown id.
  absl::StatusOr<Track> GetTrack(TrackId id) const;
  // In the order of their numbers; none for an unknown source.
  absl::StatusOr<std::vector<Track>> TracksOf(const SourceName& name) const;
  // In the order of their ids, from the first above `after`.
  absl::Status ScanTracks(TrackId after, const std::function<bool(Track)>& visit) const;

  // NOT_FOUND for an unknown id.
  absl::StatusOr<Analysis> GetAnalysis(TrackId id) const;
  // Empty for an unknown id.
  absl::StatusOr<Fingerprint> GetFingerprint(TrackId id) const;
  // That of any track of the recording.
  absl::StatusOr<std::optional<Analysis>> FindAnalysis(uint64_t recording) const;
  // Every track with its descriptor as stored, which the caller must check.
  absl::Status ScanDescriptors(
      Role role, const std::function<bool(const Track&, std::vector<float>)>& visit) const;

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
  Database& database_;
};

}  // namespace akin
