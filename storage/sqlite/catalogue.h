#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "common/files.h"
#include "storage/sqlite/catalogue_reader.h"

namespace akin {

// The library on disk: one SQLite file with its models, sources, tracks and descriptors.
//
// Thread-safe. A write that returns OK is on disk, and one that fails has changed nothing. Reads
// never wait for a write.
class Catalogue {
 public:
  // A reader that sees the catalogue as of its first query, for as long as it lives.
  class Snapshot : public CatalogueReader {
   public:
    Snapshot(const Catalogue& owner, std::unique_ptr<Database> database)
        : CatalogueReader(*database), owner_(owner), connection_(std::move(database)) {}
    ~Snapshot();

   private:
    const Catalogue& owner_;
    std::unique_ptr<Database> connection_;
  };

  // Creates the file, private to its owner, if it is missing; only then is `first_models` called.
  // FAILED_PRECONDITION when another process has it open.
  static absl::StatusOr<std::unique_ptr<Catalogue>> Open(
      const std::filesystem::path& path,
      const std::function<absl::StatusOr<ModelFiles>()>& first_models);

  absl::StatusOr<std::unique_ptr<Snapshot>> Read(IsCancelled is_cancelled = NeverCancelled) const;

  // Makes `tracks` the tracks of `source`. One whose number the source has already keeps its id and
  // its edits; numbers that are left out are removed. A new number inherits the edits, except the
  // title, that all the source's tracks shared.
  absl::StatusOr<TrackChanges> PutSource(const Source& source, std::span<const NewTrack> tracks,
                                         const Move& move = {});
  // Remembers the source's stamp and failure, and leaves its tracks alone.
  absl::StatusOr<TrackChanges> PutFailure(const Source& source);
  // With their tracks. Unknown names are passed over.
  absl::StatusOr<TrackChanges> RemoveSources(std::span<const SourceName> names);
  // NOT_FOUND for an unknown id; an unknown source is passed over.
  absl::StatusOr<TrackChanges> EditTags(std::span<const TrackEdit> edits);

  // NOT_FOUND, and nothing is removed, if an id is unknown. A source goes with its last track.
  absl::StatusOr<TrackChanges> RemoveTracks(std::span<const TrackId> ids);

  // Writes a consistent copy into `file`, which must be empty. Writes go on meanwhile.
  absl::Status CopyTo(const std::filesystem::path& file, IsCancelled is_cancelled) const;

  // Each of these three starts a new edition.
  // Takes over the contents of `backup`, and changes that. Ids given out since are not used again.
  absl::Status Become(Catalogue& backup);
  // Drops what an earlier reindex has stored, and begins another unless `models` is empty.
  absl::Status SetNextModels(const ModelFiles& models);
  // A track that awaits them keeps its id and tags but loses what the replaced models made of it,
  // and its file counts as changed.
  absl::Status SwitchToNextModels();

 private:
  Catalogue(std::filesystem::path path, UniqueFd lock, std::unique_ptr<Database> writer)
      : path_(std::move(path)), lock_(std::move(lock)), writer_(std::move(writer)) {}

  // Runs `work` in one transaction on the writing connection.
  absl::StatusOr<TrackChanges> Write(
      const std::function<absl::Status(Database&, TrackChanges&)>& work);

  const std::filesystem::path path_;
  // Closing any descriptor of the file drops SQLite's locks, so this one is closed last.
  const UniqueFd lock_;

  std::mutex writer_mutex_;
  const std::unique_ptr<Database> writer_;  // Used under writer_mutex_.

  mutable std::mutex readers_mutex_;
  mutable std::vector<std::unique_ptr<Database>> idle_readers_;  // Guarded by readers_mutex_.
};

}  // namespace akin
