#pragma once

#include <future>

#include "storage/catalogue.h"
#include "storage/sqlite/sqlite.h"

namespace akin {

// What was found when the file was opened.
struct Soundness {
  // Until AddChecksums has finished, a part without a checksum must be taken on trust.
  bool has_all_checksums = true;
  // As HasSoundNames, which is too slow for a start to wait for. Otherwise, not finding a name
  // proves nothing. Without a state, they are taken for sound.
  std::shared_future<bool> has_sound_names = {};
};

// Whether the index of sources' names agrees with their table. No row's checksum can show that an
// entry of it is lost.
bool HasSoundNames(Database& database);

// On a connection that the caller keeps to itself meanwhile.
class SqliteReader : public CatalogueReader {
 public:
  SqliteReader(Database& database, Damage& damage, Soundness state = {})
      : database_(database), damage_(damage), state_(std::move(state)) {}

  // reader.cc
  absl::StatusOr<ModelFiles> Models(Stage stage) const override;
  absl::StatusOr<int64_t> Edition() const override;
  absl::StatusOr<TrackId> HighestId() const override;
  absl::StatusOr<std::vector<std::string>> FileFaults() const override;
  absl::StatusOr<CatalogueCounts> Counts() const override;
  absl::StatusOr<bool> AwaitsReindex(TrackId id) const override;
  absl::StatusOr<int64_t> CountAwaitingReindex() const override;

  // change_log.cc
  absl::StatusOr<Revision> LatestRevision() const override;
  absl::StatusOr<std::optional<std::vector<TrackId>>> ChangesSince(
      const Revision& revision) const override;

  // track_queries.cc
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
  // Takes a stored checksum and the one that it should be.
  bool IsSound(SqlRow& row) const;
  Track ReadTrack(SqlRow& row) const;
  // `sql` selects a blob and its two checksums. Nothing if there is no row.
  absl::StatusOr<std::optional<std::string>> ReadPart(TrackId id, const std::string& sql,
                                                      Database::Values values) const;
  // `sql` selects the tracks with ids from ?1 to ?2 in order. Those two are put before `values`.
  absl::Status ScanPastDamage(const std::string& sql, TrackId first, TrackId last,
                              std::vector<SqlValue> values,
                              const std::function<bool(Track, SqlRow&)>& visit) const;
  // Notes the tracks from `first` to `last` that have descriptors and are not among `seen`.
  absl::Status NoteUnseen(TrackId first, TrackId last, std::vector<TrackId> seen) const;
  void NoteIfNamesAreDamaged() const;
  static absl::Status DamagedNames() {
    return DataLoss("the library's file names are damaged; run `akin check`");
  }

  Database& database_;
  Damage& damage_;
  const Soundness state_;
};

}  // namespace akin
