#include "storage/catalogue.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <set>

#include "models/math/half.h"
#include "storage/schema.h"

namespace akin {
namespace {

constexpr size_t kMaxIdleReaders = 8;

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

absl::Status PutAnalysis(Database& database, TrackId id, const Analysis& analysis) {
  for (const auto& [role, descriptor] : analysis.descriptors) {
    AKIN_RETURN_IF_ERROR(
        database.Run("INSERT OR REPLACE INTO descriptors SELECT (id << 40) + ?1, id, ?1, ?2 "
                     "FROM models WHERE role = ?3",
                     {id, Blob{EncodeHalves(descriptor)}, RoleName(role)}));
  }
  return absl::OkStatus();
}

absl::Status PutTrack(Database& database, int64_t source_id, const NewTrack& track) {
  const Tags& tags = track.file_tags;
  // Naming the id of a track that is there keeps an upsert from using up a new one.
  AKIN_ASSIGN_OR_RETURN(
      const std::optional<TrackId> id,
      database.QueryInt(
          R"sql(
      INSERT INTO tracks (id, source_id, number, start_seconds, duration_seconds, recording,
                          title, artist, album, genre, year, predicted_genre, prediction)
      VALUES ((SELECT id FROM tracks WHERE source_id = ?1 AND number = ?2),
              ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)
      ON CONFLICT DO UPDATE SET (start_seconds, duration_seconds, recording, title, artist, album,
                                 genre, year, predicted_genre, prediction)
                              = (?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)
      RETURNING id)sql",
          {source_id, track.number, track.range.start_seconds, track.duration_seconds,
           track.recording, tags.title, tags.artist, tags.album, tags.genre, tags.year,
           track.analysis.genre.SureGenre(), Blob{track.analysis.genre.Serialise()}}));
  AKIN_RETURN_IF_ERROR(ApplyEdits(database, *id, track.edits));
  return PutAnalysis(database, *id, track.analysis);
}

}  // namespace

Catalogue::Snapshot::~Snapshot() {
  if (!connection_->Run("ROLLBACK").ok()) return;
  const absl::MutexLock lock(&owner_.readers_mutex_);
  if (owner_.idle_readers_.size() < kMaxIdleReaders) {
    owner_.idle_readers_.push_back(std::move(connection_));
  }
}

absl::StatusOr<std::unique_ptr<Catalogue>> Catalogue::Open(
    const std::filesystem::path& path,
    const std::function<absl::StatusOr<ModelFiles>()>& first_models) {
  AKIN_RETURN_IF_ERROR(CreateFolders(path.parent_path()));
  // SQLite gives its log files the permissions of this one.
  UniqueFd lock(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (lock.get() < 0) return ErrnoStatus("cannot open");
  // A second server would not see this one's writes in its index.
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    return FailedPrecondition("another akin-server is using this database");
  }
  AKIN_ASSIGN_OR_RETURN(std::unique_ptr<Database> writer, Database::Open(path));
  AKIN_RETURN_IF_ERROR(PrepareSchema(*writer, first_models));
  return std::unique_ptr<Catalogue>(new Catalogue(path, std::move(lock), std::move(writer)));
}

absl::StatusOr<std::unique_ptr<Catalogue::Snapshot>> Catalogue::Read() const {
  std::unique_ptr<Database> database;
  if (const absl::MutexLock lock(&readers_mutex_); !idle_readers_.empty()) {
    database = std::move(idle_readers_.back());
    idle_readers_.pop_back();
  }
  if (database == nullptr) {
    AKIN_ASSIGN_OR_RETURN(database, Database::Open(path_));
  }
  AKIN_RETURN_IF_ERROR(database->Run("BEGIN"));
  return std::make_unique<Snapshot>(*this, std::move(database));
}

absl::StatusOr<TrackChanges> Catalogue::Write(
    const std::function<absl::Status(Database&, TrackChanges&)>& work) {
  const absl::MutexLock lock(&writer_mutex_);
  Database& database = *writer_;
  TrackChanges changes;
  AKIN_RETURN_IF_ERROR(database.Transact([&] { return work(database, changes); }));
  return changes;
}

absl::StatusOr<TrackChanges> Catalogue::PutSource(const Source& source,
                                                  std::span<const NewTrack> tracks) {
  return Write([&](Database& database, TrackChanges& changes) -> absl::Status {
    AKIN_ASSIGN_OR_RETURN(
        const std::optional<int64_t> source_id,
        database.QueryInt(
            "INSERT INTO sources (uri, origin, stamp, audio_hash) VALUES (?1, ?2, ?3, ?4) "
            "ON CONFLICT DO UPDATE SET stamp = ?3, audio_hash = ?4, failure = '' RETURNING id",
            {source.name.uri, source.name.origin, source.stamp, Blob{source.audio_hash}}));
    for (const NewTrack& track : tracks)
      AKIN_RETURN_IF_ERROR(PutTrack(database, *source_id, track));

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
      changes.removed.push_back(id);
    }
    return absl::OkStatus();
  });
}

}  // namespace akin
