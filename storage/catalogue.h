#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <span>

#include "common/cancellation.h"
#include "models/analysis/analyser.h"
#include "storage/damage.h"
#include "storage/records.h"

// What a database must do to hold a library: fetch and save records. What a move, an edit, a cut or
// a missing track means is in arrival.h, changes.h and model_changes.h.

namespace akin {

// The log of changes reaches back over this many tracks at most. Starting afresh is then as quick.
inline constexpr size_t kMaxLoggedTracks = 200'000;

// The catalogue at one moment, for one thread. Returning false from `visit` ends a scan.
//
// What is damaged is never passed off as sound. A call fails with DATA_LOSS, or goes on and notes
// it in the reader's Damage: scans note the tracks that they cannot read, and any call notes a
// track that it gives although it is_damaged().
class CatalogueReader {
 public:
  virtual ~CatalogueReader() = default;

  // The next models are only those that differ, and none unless a reindex is under way. One that
  // cannot be read is empty.
  virtual absl::StatusOr<ModelFiles> Models(Stage stage) const = 0;
  // Rises whenever the models change or a backup is restored.
  virtual absl::StatusOr<int64_t> Edition() const = 0;
  virtual absl::StatusOr<Revision> LatestRevision() const = 0;
  // The ids of the tracks that have come, gone or changed since, rising. Nothing if the log cannot
  // tell: the revision is too old or not one of this catalogue's, or the models have changed.
  virtual absl::StatusOr<std::optional<std::vector<TrackId>>> ChangesSince(
      const Revision& revision) const = 0;
  // That any track has ever had.
  virtual absl::StatusOr<TrackId> HighestId() const = 0;
  // What the database finds wrong with itself: up to 100 faults of each kind.
  virtual absl::StatusOr<std::vector<std::string>> FileFaults() const = 0;
  virtual absl::StatusOr<CatalogueCounts> Counts() const = 0;

  // A hint, which saves round trips: these tracks are about to be read, with this descriptor or
  // else with all that is known of them.
  virtual void Prefetch(std::span<const TrackId> /*ids*/, std::optional<Role> /*role*/) const {}

  // These three give missing tracks too. NOT_FOUND for an unknown id.
  virtual absl::StatusOr<Track> GetTrack(TrackId id) const = 0;
  // In the order of their numbers; none for an unknown source.
  virtual absl::StatusOr<std::vector<Track>> TracksOf(const SourceName& name) const = 0;
  // In the order of their ids, from the first above `after`.
  virtual absl::Status ScanTracks(TrackId after, const std::function<bool(Track)>& visit) const = 0;
  // The same without missing tracks; asking for one is NOT_FOUND.
  absl::StatusOr<Track> GetPresentTrack(TrackId id) const;
  absl::StatusOr<std::vector<Track>> PresentTracksOf(const SourceName& name) const;

  // Up to 10.
  virtual absl::StatusOr<std::vector<TrackId>> TracksOfRecording(uint64_t recording) const = 0;
  // Those of an origin that are missing or whose file is away, with a length in this range.
  virtual absl::Status ScanLooseTracks(
      const std::string& origin, double least_seconds, double most_seconds,
      const std::function<void(TrackId, uint64_t recording, const Fingerprint&)>& visit) const = 0;
  // The hash of each audio that a track has parted with, and the stamp that its file then had.
  virtual absl::StatusOr<std::map<std::string, std::string>> EarlierAudio(TrackId id) const = 0;

  // The parts of an analysis, of a track that exists. One that no model has made is empty.
  virtual absl::StatusOr<std::vector<float>> GetDescriptor(TrackId id, Role role,
                                                           Stage stage) const = 0;
  virtual absl::StatusOr<GenrePrediction> GetPrediction(TrackId id, Stage stage) const = 0;
  virtual absl::StatusOr<Fingerprint> GetFingerprint(TrackId id) const = 0;
  absl::StatusOr<Analysis> GetAnalysis(TrackId id, const Analyser& analyser, Stage stage) const;
  // The tracks from above `after` to `last`, in order. The descriptor is empty without a role, and
  // for a track that is missing, damaged or unheard.
  virtual absl::Status ScanDescriptors(
      std::optional<Role> role, TrackId after, TrackId last,
      const std::function<void(const Track&, std::vector<float>)>& visit) const = 0;

  // Whether the next models have yet to hear a track.
  virtual absl::StatusOr<bool> AwaitsReindex(TrackId id) const = 0;
  // Without missing tracks.
  virtual absl::StatusOr<int64_t> CountAwaitingReindex() const = 0;

  virtual absl::StatusOr<std::optional<SourceSummary>> FindSource(const SourceName& name) const = 0;
  // Of one origin and in the order of their URIs, from the first above `after`.
  virtual absl::Status ScanSources(
      const SourceName& prefix, const std::string& after,
      const std::function<bool(const SourceSummary&)>& visit) const = 0;
  // The same, of those that were refused.
  virtual absl::Status ScanFailedSources(
      const SourceName& prefix, const std::string& after,
      const std::function<bool(const SourceSummary&)>& visit) const = 0;
  // The same, of the files whose tracks have or have had this audio. Only those are counted, and
  // the stamp is the one that went with the audio.
  virtual absl::Status ScanSourcesOfAudio(
      const SourceName& prefix, const std::string& audio_hash, const std::string& after,
      const std::function<bool(const SourceSummary&)>& visit) const = 0;
  // Up to 100 of those, in time that does not grow with their number.
  virtual absl::StatusOr<std::vector<std::string>> UrisOfAudio(
      const std::string& origin, const std::string& audio_hash) const = 0;
  // One file that has this audio now, other than `name`: of another origin if one is soon found.
  virtual absl::StatusOr<std::optional<SourceName>> FindTwin(
      const SourceName& name, const std::string& audio_hash) const = 0;
  // As they were saved; empty if none were.
  virtual absl::StatusOr<std::string> ScanRules(const std::string& origin) const = 0;
  // That have a source or rules.
  virtual absl::StatusOr<std::vector<std::string>> Origins() const = 0;
  // Up to two of those that have tracks at this URI, in order.
  virtual absl::StatusOr<std::vector<std::string>> OriginsOf(const std::string& uri) const = 0;
  // What a name means in place of an id: with an empty origin, it may be of the only one that has
  // its URI. INVALID_ARGUMENT if several have.
  absl::StatusOr<SourceName> Completed(SourceName name) const;
  // Of any origin.
  virtual absl::StatusOr<std::vector<int64_t>> SourceIdsUnder(
      const std::string& uri_prefix) const = 0;
};

// One transaction. It logs the tracks that it changes.
class CatalogueWriter {
 public:
  virtual ~CatalogueWriter() = default;

  // It sees what has been written so far.
  virtual const CatalogueReader& read() const = 0;

  // Saves a source and puts these tracks in it, wherever they were; its other tracks stay. A track
  // with the id 0 is new, gets its id here, and must then be given every part of an analysis.
  // Their `source_id` is not to be relied on until they are read again.
  virtual absl::Status Save(const Source& source, std::span<Track> tracks) = 0;
  virtual absl::Status SaveDescriptor(TrackId id, Role role, Stage stage,
                                      std::span<const float> descriptor) = 0;
  // At the next stage, this ends the track's wait for the reindex.
  virtual absl::Status SavePrediction(TrackId id, Stage stage,
                                      const GenrePrediction& prediction) = 0;
  virtual absl::Status SaveFingerprint(TrackId id, const Fingerprint& fingerprint) = 0;
  // Remembers that a track has had the audio of this version of a file.
  virtual absl::Status SaveEarlierAudio(TrackId id, const Source& version) = 0;

  virtual absl::Status DeleteTrack(TrackId id) = 0;
  // With its tracks.
  virtual absl::Status DeleteSource(const SourceName& name) = 0;

  // Gives each source of `from`'s origin that is under its prefix, and is not among `staying`, the
  // origin and the prefix of `to`. No new name may be taken.
  virtual absl::Status RenameSources(const SourceName& from, const SourceName& to,
                                     const std::vector<std::string>& staying) = 0;
  virtual absl::Status SaveScanRules(const std::string& origin, const std::string& rules) = 0;
  // New tracks get higher ids than this.
  virtual absl::Status ReserveIds(TrackId highest) = 0;

  // Each of these begins a new edition, in which every track awaits the next models.
  // Drops the next models with what they have made, and takes these, which may be none.
  absl::Status SetNextModels(const ModelFiles& models);
  // The next models and their descriptors take the place of the present ones of their roles.
  // See also OustsGenreHead.
  absl::Status PromoteNextModels();

 private:
  // With its descriptors, if there is one.
  virtual absl::Status DropModel(Role role, Stage stage) = 0;
  virtual absl::Status AddNextModel(Role role, const std::string& file) = 0;
  // Into a role that is free. Every track counts as changed.
  virtual absl::Status PromoteModel(Role role) = 0;
  // Drops the next models' predictions.
  virtual absl::Status BeginEdition() = 0;
};

// A library in a database: its models, sources, tracks and analyses.
//
// Thread-safe. A write that returns OK is on disk, and one that fails has changed nothing,
// unless it is UNAVAILABLE and its outcome thus unknown. Writes run one after another, whichever
// server makes them. Reads never wait for one.
class Catalogue {
 public:
  virtual ~Catalogue() = default;

  // The reader sees the catalogue as of its first query. `damage` must outlive it.
  virtual absl::StatusOr<std::unique_ptr<const CatalogueReader>> Read(
      Damage& damage, IsCancelled is_cancelled) const = 0;
  virtual absl::Status Write(const std::function<absl::Status(CatalogueWriter&)>& work) = 0;
  // Gives the room of what was deleted back to the disk.
  virtual absl::Status ReleaseSpace(const IsCancelled& is_cancelled) = 0;

  // Writes a backup into `file`, which must be empty. Writes go on meanwhile.
  virtual absl::Status CopyTo(const std::filesystem::path& file,
                              IsCancelled is_cancelled) const = 0;
  // Takes over the contents of a backup of the present schema, and changes that file. It begins
  // this edition, and ids given out since the backup was made are not used again. `check` sees what
  // is about to be replaced, and may refuse.
  virtual absl::Status Become(const std::filesystem::path& backup, int64_t edition,
                              const std::function<absl::Status(const CatalogueReader&)>& check) = 0;

  // Whether other servers may be using it too.
  virtual bool is_shared() const { return false; }
  // Those that share it hear one audio one after another, each for as long as it keeps the result.
  virtual absl::StatusOr<std::shared_ptr<const void>> Claim(const std::string& /*audio_hash*/,
                                                            const IsCancelled& /*is_cancelled*/) {
    return nullptr;
  }
};

absl::Status NoSuchTrack(TrackId id);
// What to tell of a track whose stored analysis cannot be used.
absl::Status NeedsAnalysis(TrackId id);

}  // namespace akin
