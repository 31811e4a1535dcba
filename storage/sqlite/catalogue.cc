#include "storage/sqlite/catalogue.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <set>

#include "absl/strings/substitute.h"
#include "models/math/half.h"
#include "storage/sqlite/schema.h"

namespace akin {
namespace {

constexpr size_t kMaxIdleReaders = 32;

absl::Status ApplyEdits(Database& database, TrackId id, const TagEdits& edits) {
  return database.Run(R"sql(
      UPDATE tracks SET edited_title = coalesce(?, edited_title),
                        edited_artist = coalesce(?, edited_artist),
                        edited_album = coalesce(?, edited_album),
                        edited_genre = coalesce(?, edited_genre),
                        edited_year = coalesce(?, edited_year)
      WHERE id = ?)sql",
                      {edits.title, edits.artist, edits.album, edits.genre, edits.year, id});
}

absl::Status PutDescriptors(Database& database, TrackId id, const Analysis& analysis, Stage stage) {
  for (const auto& [role, descriptor] : analysis.descriptors) {
    AKIN_RETURN_IF_ERROR(
        database.Run("INSERT OR REPLACE INTO descriptors SELECT (id << 40) + ?1, id, ?1, ?2 "
                     "FROM models WHERE role = ?3",
                     {id, Blob{EncodeHalves(descriptor)}, StoredRole(role, stage)}));
  }
  return absl::OkStatus();
}

absl::Status PutTrack(Database& database, int64_t source_id, const NewTrack& track,
                      const TagEdits& shared) {
  const Tags& tags = track.file_tags;
  // Naming the id of a track that is there keeps an upsert from using up a new one.
  AKIN_ASSIGN_OR_RETURN(
      const std::optional<TrackId> id,
      database.QueryInt(
          R"sql(
      INSERT INTO tracks (id, source_id, number, start_seconds, duration_seconds, recording,
                          title, artist, album, genre, year, predicted_genre, prediction,
                          fingerprint)
      VALUES ((SELECT id FROM tracks WHERE source_id = ?1 AND number = ?2),
              ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13)
      ON CONFLICT DO UPDATE SET (start_seconds, duration_seconds, recording, title, artist, album,
                                 genre, year, predicted_genre, prediction, fingerprint)
                              = (?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13)
      RETURNING id)sql",
          {source_id, track.number, track.range.start_seconds, track.duration_seconds,
           track.recording, tags.title, tags.artist, tags.album, tags.genre, tags.year,
           track.analysis.genre.SureGenre(), Blob{track.analysis.genre.Serialise()},
           Blob{track.analysis.fingerprint.bytes()}}));
  AKIN_RETURN_IF_ERROR(ApplyEdits(database, *id, shared));
  AKIN_RETURN_IF_ERROR(ApplyEdits(database, *id, track.edits));
  if (const std::optional<Analysis>& next = track.next_analysis) {
    AKIN_RETURN_IF_ERROR(PutDescriptors(database, *id, *next, Stage::kNext));
    AKIN_RETURN_IF_ERROR(
        database.Run("INSERT OR REPLACE INTO reindexed VALUES (?, ?, ?)",
                     {*id, next->genre.SureGenre(), Blob{next->genre.Serialise()}}));
  }
  return PutDescriptors(database, *id, track.analysis, Stage::kCurrent);
}

absl::Status DeleteSource(Database& database, const SourceName& name, TrackChanges& changes) {
  AKIN_ASSIGN_OR_RETURN(const std::vector<Track> tracks, CatalogueReader(database).TracksOf(name));
  for (const Track& track : tracks) changes.removed.push_back(track.id);
  return database.Run("DELETE FROM sources WHERE uri = ? AND origin = ?", {name.uri, name.origin});
}

// In place of whatever has the new URI.
absl::Status Rename(Database& database, const SourceName& name, const std::string& new_uri,
                    TrackChanges& changes) {
  AKIN_RETURN_IF_ERROR(DeleteSource(database, {name.origin, new_uri}, changes));
  return database.Run("UPDATE sources SET uri = ? WHERE uri = ? AND origin = ?",
                      {new_uri, name.uri, name.origin});
}

absl::Status ApplyMove(Database& database, const Source& source, const Move& move,
                       TrackChanges& changes) {
  const CatalogueReader reader(database);
  const SourceName& name = source.name;
  AKIN_ASSIGN_OR_RETURN(const std::optional<Source> present, reader.FindSource(name));
  if (present && present->audio_hash == source.audio_hash) return absl::OkStatus();
  if (present && !move.displaced_to.empty() && move.displaced_to != name.uri) {
    AKIN_RETURN_IF_ERROR(Rename(database, name, move.displaced_to, changes));
  }
  for (const std::string& uri : move.from) {
    AKIN_ASSIGN_OR_RETURN(const std::optional<Source> old, reader.FindSource({name.origin, uri}));
    changes.moved = old && old->audio_hash == source.audio_hash;
    if (changes.moved) return Rename(database, old->name, name.uri, changes);
  }
  return absl::OkStatus();
}

absl::StatusOr<TagEdits> SharedEdits(Database& database, int64_t source_id) {
  TagEdits shared;
  for (const std::string tag : {"artist", "album", "genre", "year"}) {
    AKIN_RETURN_IF_ERROR(database.Query(
        absl::Substitute("SELECT min(edited_$0) FROM tracks WHERE source_id = ? "
                         "HAVING count(edited_$0) = count(*) AND min(edited_$0) = max(edited_$0)",
                         tag),
        {source_id}, [&](SqlRow row) {
          if (tag == "year") {
            shared.year = row.Int();
          } else {
            (tag == "artist"  ? shared.artist
             : tag == "album" ? shared.album
                              : shared.genre) = row.Text();
          }
          return false;
        }));
  }
  return shared;
}

absl::StatusOr<std::vector<Track>> TargetsOf(const CatalogueReader& reader, const TrackEdit& edit) {
  if (const auto* name = std::get_if<SourceName>(&edit.target)) return reader.TracksOf(*name);
  AKIN_ASSIGN_OR_RETURN(Track track, reader.GetTrack(std::get<TrackId>(edit.target)));
  return std::vector{std::move(track)};
}

}  // namespace

Catalogue::Snapshot::~Snapshot() {
  connection_->CancelWhen(NeverCancelled);
  if (!connection_->Run("ROLLBACK").ok()) return;
  const std::lock_guard lock(owner_.readers_mutex_);
  if (owner_.idle_readers_.size() < kMaxIdleReaders) {
    owner_.idle_readers_.push_back(std::move(connection_));
  }
}

absl::StatusOr<std::unique_ptr<Catalogue>> Catalogue::Open(
    const std::filesystem::path& path,
    const std::function<absl::StatusOr<ModelFiles>()>& first_models) {
  AKIN_RETURN_IF_ERROR(CreateFolders(path.parent_path()));
  // SQLite gives its log files the permissions of this one.
  UniqueFd lock(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, kPrivateMode));
  if (lock.get() < 0) return ErrnoStatus("cannot open");
  // A second server would not see this one's writes in its index.
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    return FailedPrecondition("another akin-server is using this database");
  }
  AKIN_ASSIGN_OR_RETURN(std::unique_ptr<Database> writer, Database::Open(path));
  AKIN_RETURN_IF_ERROR(PrepareSchema(*writer, first_models));
  // A file that was copied here has the permissions of the copy. Not every file system has any.
  for (const char* suffix : {"", "-wal", "-shm"})
    chmod((RealPath(path) += suffix).c_str(), kPrivateMode);
  return std::unique_ptr<Catalogue>(new Catalogue(path, std::move(lock), std::move(writer)));
}

absl::StatusOr<std::unique_ptr<Catalogue::Snapshot>> Catalogue::Read(
    IsCancelled is_cancelled) const {
  std::unique_ptr<Database> database;
  if (const std::lock_guard lock(readers_mutex_); !idle_readers_.empty()) {
    database = std::move(idle_readers_.back());
    idle_readers_.pop_back();
  }
  if (database == nullptr) {
    AKIN_ASSIGN_OR_RETURN(database, Database::Open(path_));
  }
  AKIN_RETURN_IF_ERROR(database->Run("BEGIN"));
  database->CancelWhen(std::move(is_cancelled));
  return std::make_unique<Snapshot>(*this, std::move(database));
}

absl::StatusOr<TrackChanges> Catalogue::Write(
    const std::function<absl::Status(Database&, TrackChanges&)>& work) {
  const std::lock_guard lock(writer_mutex_);
  Database& database = *writer_;
  TrackChanges changes;
  AKIN_RETURN_IF_ERROR(database.Transact([&] { return work(database, changes); }));
  return changes;
}

absl::StatusOr<TrackChanges> Catalogue::PutSource(const Source& source,
                                                  std::span<const NewTrack> tracks,
                                                  const Move& move) {
  return Write([&](Database& database, TrackChanges& changes) -> absl::Status {
    AKIN_RETURN_IF_ERROR(ApplyMove(database, source, move, changes));
    AKIN_ASSIGN_OR_RETURN(
        const std::optional<int64_t> source_id,
        database.QueryInt(
            "INSERT INTO sources (uri, origin, stamp, audio_hash) VALUES (?1, ?2, ?3, ?4) "
            "ON CONFLICT DO UPDATE SET stamp = ?3, audio_hash = ?4, failure = '' RETURNING id",
            {source.name.uri, source.name.origin, source.stamp, Blob{source.audio_hash}}));
    AKIN_ASSIGN_OR_RETURN(const TagEdits shared, SharedEdits(database, *source_id));
    for (const NewTrack& track : tracks) {
      AKIN_RETURN_IF_ERROR(PutTrack(database, *source_id, track, shared));
    }

    AKIN_ASSIGN_OR_RETURN(std::vector<Track> stored,
                          CatalogueReader(database).TracksOf(source.name));
    for (Track& track : stored) {
      if (std::ranges::count(tracks, track.number, &NewTrack::number) > 0) {
        changes.written.push_back(std::move(track));
        continue;
      }
      AKIN_RETURN_IF_ERROR(database.Run("DELETE FROM tracks WHERE id = ?", {track.id}));
      changes.removed.push_back(track.id);
    }
    return absl::OkStatus();
  });
}

absl::StatusOr<TrackChanges> Catalogue::RemoveTracks(std::span<const TrackId> ids) {
  return Write([&](Database& database, TrackChanges& changes) -> absl::Status {
    for (const TrackId id : std::set(ids.begin(), ids.end())) {
      AKIN_ASSIGN_OR_RETURN(const Track track, CatalogueReader(database).GetTrack(id));
      AKIN_RETURN_IF_ERROR(database.Run("DELETE FROM tracks WHERE id = ?", {id}));
      AKIN_RETURN_IF_ERROR(
          database.Run("DELETE FROM sources WHERE id = ?1 "
                       "AND NOT EXISTS (SELECT 1 FROM tracks WHERE source_id = ?1)",
                       {track.source_id}));
      AKIN_RETURN_IF_ERROR(
          database.Run("UPDATE sources SET stamp = '' WHERE id = ?", {track.source_id}));
      changes.removed.push_back(id);
    }
    return absl::OkStatus();
  });
}

absl::StatusOr<TrackChanges> Catalogue::PutFailure(const Source& source) {
  return Write([&](Database& database, TrackChanges& /*changes*/) {
    return database.Run(
        "INSERT INTO sources (uri, origin, stamp, failure) VALUES (?1, ?2, ?3, ?4) "
        "ON CONFLICT DO UPDATE SET stamp = ?3, failure = ?4",
        {source.name.uri, source.name.origin, source.stamp, source.failure});
  });
}

absl::StatusOr<TrackChanges> Catalogue::RemoveSources(std::span<const SourceName> names) {
  return Write([&](Database& database, TrackChanges& changes) -> absl::Status {
    for (const SourceName& name : names)
      AKIN_RETURN_IF_ERROR(DeleteSource(database, name, changes));
    return absl::OkStatus();
  });
}

absl::StatusOr<TrackChanges> Catalogue::EditTags(std::span<const TrackEdit> edits) {
  return Write([&](Database& database, TrackChanges& changes) -> absl::Status {
    const CatalogueReader reader(database);
    for (const TrackEdit& edit : edits) {
      AKIN_ASSIGN_OR_RETURN(const std::vector<Track> targets, TargetsOf(reader, edit));
      if (targets.empty()) changes.unmatched_edits.push_back(&edit - edits.data());
      for (const Track& track : targets) {
        AKIN_RETURN_IF_ERROR(
            database.Run("UPDATE tracks SET (edited_title, edited_artist, edited_album, "
                         "edited_genre, edited_year) "
                         "= (NULL, NULL, NULL, NULL, NULL) WHERE id = ? AND ?",
                         {track.id, edit.reset}));
        AKIN_RETURN_IF_ERROR(ApplyEdits(database, track.id, edit.tags));
        AKIN_ASSIGN_OR_RETURN(changes.written.emplace_back(), reader.GetTrack(track.id));
      }
    }
    return absl::OkStatus();
  });
}

}  // namespace akin
