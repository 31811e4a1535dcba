#pragma once

#include "storage/postgres/pool.h"
#include "storage/postgres/schema.h"

namespace akin {

class PostgresReader : public CatalogueReader {
 public:
  // `head` is as the transaction has it.
  PostgresReader(PostgresPool::Transaction database, const LibraryHead& head)
      : database_(std::move(database)), head_(head) {}

  // For a writer to keep up to date.
  LibraryHead& head() { return head_; }

  // reader.cc
  absl::StatusOr<ModelFiles> Models(Stage stage) const override;
  absl::StatusOr<int64_t> Edition() const override;
  absl::StatusOr<TrackId> HighestId() const override;
  absl::StatusOr<std::vector<std::string>> FileFaults() const override;
  absl::StatusOr<CatalogueCounts> Counts() const override;
  absl::StatusOr<bool> AwaitsReindex(TrackId id) const override;
  absl::StatusOr<int64_t> CountAwaitingReindex() const override;
  absl::StatusOr<Revision> LatestRevision() const override;
  absl::StatusOr<std::optional<std::vector<TrackId>>> ChangesSince(
      const Revision& revision) const override;

  // track_queries.cc
  void Prefetch(std::span<const TrackId> ids, std::optional<Role> role) const override;
  absl::StatusOr<Track> GetTrack(TrackId id) const override;
  absl::StatusOr<std::vector<Track>> TracksOf(const SourceName& name) const override;
  absl::Status ScanTracks(TrackId after, const std::function<bool(Track)>& visit) const override;
  absl::StatusOr<std::vector<TrackId>> TracksOfRecording(uint64_t recording) const override;
  absl::Status ScanLooseTracks(const std::string& origin, double least_seconds, double most_seconds,
                               const std::function<void(TrackId, uint64_t recording,
                                                        const Fingerprint&)>& visit) const override;
  absl::StatusOr<std::map<std::string, std::string>> EarlierAudio(TrackId id) const override;
  absl::StatusOr<std::vector<float>> GetDescriptor(TrackId id, Role role,
                                                   Stage stage) const override;
  absl::StatusOr<GenrePrediction> GetPrediction(TrackId id, Stage stage) const override;
  absl::StatusOr<Fingerprint> GetFingerprint(TrackId id) const override;
  absl::Status ScanDescriptors(
      std::optional<Role> role, TrackId after, TrackId last,
      const std::function<void(const Track&, std::vector<float>)>& visit) const override;

  // source_queries.cc
  absl::StatusOr<std::optional<SourceSummary>> FindSource(const SourceName& name) const override;
  absl::Status ScanSources(const SourceName& prefix, const std::string& after,
                           const std::function<bool(const SourceSummary&)>& visit) const override;
  absl::Status ScanFailedSources(
      const SourceName& prefix, const std::string& after,
      const std::function<bool(const SourceSummary&)>& visit) const override;
  absl::Status ScanSourcesOfAudio(
      const SourceName& prefix, const std::string& audio_hash, const std::string& after,
      const std::function<bool(const SourceSummary&)>& visit) const override;
  absl::StatusOr<std::vector<std::string>> UrisOfAudio(
      const std::string& origin, const std::string& audio_hash) const override;
  absl::StatusOr<std::optional<SourceName>> FindTwin(const SourceName& name,
                                                     const std::string& audio_hash) const override;
  absl::StatusOr<std::string> ScanRules(const std::string& origin) const override;
  absl::StatusOr<std::vector<std::string>> Origins() const override;
  absl::StatusOr<std::vector<std::string>> OriginsOf(const std::string& uri) const override;
  absl::StatusOr<std::vector<int64_t>> SourceIdsUnder(const std::string& uri_prefix) const override;

 private:
  // What Prefetch has found of a track.
  struct Fetched {
    std::optional<Track> track;
    std::map<std::string, std::string> parts;
    // Only with all its parts.
    std::optional<std::map<std::string, std::string>> earlier_audio;
  };

  absl::StatusOr<std::optional<std::string>> ReadPart(TrackId id, const std::string& name) const;
  // `condition` may be empty, or start with AND.
  absl::Status ScanSourcesWhere(const char* condition, const SourceName& prefix, std::string after,
                                const std::function<bool(const SourceSummary&)>& visit) const;

  const PostgresPool::Transaction database_;
  LibraryHead head_;
  mutable absl::flat_hash_map<TrackId, Fetched> fetched_;
};

}  // namespace akin
