#include "absl/strings/str_join.h"
#include "models/analysis/packing.h"
#include "storage/sqlite/columns.h"
#include "storage/sqlite/reader.h"

namespace akin {
namespace {

// `more` follows the track's columns, and `rest` the join of tracks `t` and sources `s`.
std::string SelectTracks(absl::string_view rest, absl::string_view more = "") {
  return absl::StrCat(
      "SELECT t.id, source_id, s.origin, s.uri, coalesce(missing_number, number), start_seconds, "
      "recording, number < 0, ",
      absl::StrJoin(AttributeColumns(), ", "), ", facts_checksum, ", FactsChecksum(),
      ", edits_checksum, ", EditsChecksum(), more,
      " FROM tracks t JOIN sources s ON s.id = t.source_id ", rest);
}

// What ReadPart takes.
std::string PartColumns(absl::string_view key, absl::string_view blob) {
  return absl::StrCat(blob, ", ", blob, "_checksum, ", BlobChecksum(key, blob));
}

}  // namespace

bool SqliteReader::IsSound(SqlRow& row) const {
  const std::optional<int64_t> stored = row.SkipNull() ? std::nullopt : std::optional(row.Int());
  const int64_t computed = row.Int();
  return stored ? stored == computed : !state_.has_all_checksums;
}

Track SqliteReader::ReadTrack(SqlRow& row) const {
  Track track = ReadTrackColumns(row);
  track.has_damaged_facts = !IsSound(row);
  track.has_damaged_edits = !IsSound(row);
  if (track.is_damaged()) damage_.NoteTrack(track.id);
  return track;
}

absl::StatusOr<Track> SqliteReader::GetTrack(TrackId id) const {
  static const std::string sql = SelectTracks("WHERE t.id = ?");
  AKIN_ASSIGN_OR_RETURN(std::vector<Track> tracks,
                        database_.QueryAll(sql, {id}, [&](SqlRow& row) { return ReadTrack(row); }));
  if (!tracks.empty()) return std::move(tracks.front());
  AKIN_ASSIGN_OR_RETURN(const auto trace,
                        database_.QueryInt("SELECT 1 FROM descriptors WHERE track_id = ?", {id}));
  return trace ? DataLoss("track ", id, " is too damaged to read; run `akin check`")
               : NoSuchTrack(id);
}

absl::StatusOr<std::vector<Track>> SqliteReader::TracksOf(const SourceName& name) const {
  static const std::string sql = SelectTracks("WHERE s.uri = ? AND s.origin = ? ORDER BY 5, 1");
  AKIN_ASSIGN_OR_RETURN(std::vector<Track> tracks,
                        database_.QueryAll(sql, {name.uri, name.origin},
                                           [&](SqlRow& row) { return ReadTrack(row); }));
  // SQLite does not check the key on which a search of a unique index ends, which damage can
  // mislead.
  if (!tracks.empty() && tracks.front().source != name) return DamagedNames();
  if (!tracks.empty()) return tracks;
  AKIN_ASSIGN_OR_RETURN(const auto found, FindSource(name));
  // Only a refused file has no track.
  if (found && found->source.failure.empty()) damage_.NotePart("the tracks of a file");
  return tracks;
}

absl::Status SqliteReader::NoteUnseen(TrackId first, TrackId last,
                                      std::vector<TrackId> seen) const {
  std::ranges::sort(seen);
  absl::Status status =
      database_.Query("SELECT DISTINCT track_id FROM descriptors WHERE track_id BETWEEN ? AND ?",
                      {first, last}, [&](SqlRow& row) {
                        if (const TrackId id = row.Int(); !std::ranges::binary_search(seen, id))
                          damage_.NoteTrack(id);
                        return true;
                      });
  if (!absl::IsDataLoss(status)) return status;
  damage_.NotePart("the list of its tracks");
  return absl::OkStatus();
}

absl::Status SqliteReader::ScanPastDamage(const std::string& sql, TrackId first, TrackId last,
                                          std::vector<SqlValue> values,
                                          const std::function<bool(Track, SqlRow&)>& visit) const {
  std::vector<TrackId> seen;
  values.insert(values.begin(), {first, last});
  for (TrackId from = first;;) {
    TrackId next = from + 1;
    values.front() = from;
    const absl::Status status = database_.Query(sql, values, [&](SqlRow& row) {
      Track track = ReadTrack(row);
      if (track.id < from || track.id == INT64_MAX) return true;
      if (!track.has_damaged_facts) next = std::max(next, track.id + 1);
      seen.push_back(track.id);
      if (visit(std::move(track), row)) return true;
      last = seen.back();
      return false;
    });
    if (!absl::IsDataLoss(status)) {
      AKIN_RETURN_IF_ERROR(status);
      break;
    }
    // Seeking an id beyond a damaged page reaches it from above.
    const auto known = database_.QueryInt(
        "SELECT track_id FROM descriptors WHERE track_id >= ? ORDER BY 1 LIMIT 1", {next});
    from = std::max(next, known.value_or(next).value_or(INT64_MAX));
    if (!known.ok() || seen.empty()) damage_.NotePart("a page of the database");
    if (from > std::min(last, HighestId().value_or(0))) break;
  }
  // A row that damage has cut loose from its table raises no error, so a second witness is asked.
  return NoteUnseen(first, last, std::move(seen));
}

absl::Status SqliteReader::ScanTracks(TrackId after,
                                      const std::function<bool(Track)>& visit) const {
  if (after >= INT64_MAX - 1) return absl::OkStatus();
  static const std::string sql = SelectTracks("WHERE t.id BETWEEN ?1 AND ?2 ORDER BY t.id");
  return ScanPastDamage(sql, after + 1, INT64_MAX, {},
                        [&](Track track, SqlRow& /*rest*/) { return visit(std::move(track)); });
}

absl::Status SqliteReader::ScanDescriptors(
    std::optional<Role> role, TrackId after, TrackId last,
    const std::function<void(const Track&, std::vector<float>)>& visit) const {
  static const std::string sql = SelectTracks(
      "LEFT JOIN (SELECT key AS place, vector, vector_checksum FROM descriptors) "
      "ON place = ((SELECT id FROM models WHERE role = ?3) << 40) + t.id "
      "WHERE t.id BETWEEN ?1 AND ?2 ORDER BY t.id",
      ", " + PartColumns("place", "vector"));
  const auto take = [&](const Track& track, SqlRow& rest) {
    std::vector<float> descriptor;
    if (role && !track.is_missing && !track.is_damaged()) {
      descriptor = UnpackDescriptor(rest.Bytes());
      if (!IsSound(rest)) {
        damage_.NoteTrack(track.id);
        descriptor.clear();
      }
    }
    visit(track, std::move(descriptor));
    return true;
  };
  return ScanPastDamage(sql, after + 1, last, {role ? RoleName(*role) : ""}, take);
}

absl::StatusOr<std::optional<std::string>> SqliteReader::ReadPart(TrackId id,
                                                                  const std::string& sql,
                                                                  Database::Values values) const {
  std::optional<std::string> bytes;
  bool is_sound = true;
  const absl::Status status = database_.Query(sql, values, [&](SqlRow& row) {
    bytes = row.Text();
    is_sound = IsSound(row);
    return false;
  });
  if (!is_sound || absl::IsDataLoss(status)) return NeedsAnalysis(id);
  AKIN_RETURN_IF_ERROR(status);
  return bytes;
}

absl::StatusOr<std::vector<float>> SqliteReader::GetDescriptor(TrackId id, Role role,
                                                               Stage stage) const {
  static const std::string sql =
      "SELECT " + PartColumns("key", "vector") +
      " FROM descriptors WHERE key = ((SELECT id FROM models WHERE role = ?) << 40) + ?";
  AKIN_ASSIGN_OR_RETURN(const auto bytes, ReadPart(id, sql, {StoredRole(role, stage), id}));
  if (!bytes && stage == Stage::kCurrent) return NeedsAnalysis(id);
  return UnpackDescriptor(bytes.value_or(""));
}

absl::StatusOr<GenrePrediction> SqliteReader::GetPrediction(TrackId id, Stage stage) const {
  static const std::string current =
      "SELECT " + PartColumns("id", "prediction") + " FROM tracks WHERE id = ?";
  static const std::string next =
      "SELECT " + PartColumns("track_id", "prediction") + " FROM reindexed WHERE track_id = ?";
  AKIN_ASSIGN_OR_RETURN(const auto bytes,
                        ReadPart(id, stage == Stage::kNext ? next : current, {id}));
  return GenrePrediction::Parse(bytes.value_or(""));
}

absl::StatusOr<Fingerprint> SqliteReader::GetFingerprint(TrackId id) const {
  static const std::string sql =
      "SELECT " + PartColumns("id", "fingerprint") + " FROM tracks WHERE id = ?";
  AKIN_ASSIGN_OR_RETURN(const auto bytes, ReadPart(id, sql, {id}));
  return Fingerprint(bytes.value_or(""));
}

absl::StatusOr<std::vector<TrackId>> SqliteReader::TracksOfRecording(uint64_t recording) const {
  return database_.QueryInts("SELECT id FROM tracks WHERE recording = ? LIMIT 10", {recording});
}

absl::Status SqliteReader::ScanLooseTracks(
    const std::string& origin, double least_seconds, double most_seconds,
    const std::function<void(TrackId, uint64_t recording, const Fingerprint&)>& visit) const {
  return database_.Query(R"sql(
      SELECT t.id, recording, fingerprint
      FROM loose_tracks l CROSS JOIN tracks t ON t.id = track_id JOIN sources s ON s.id = source_id
      WHERE l.duration_seconds BETWEEN ? AND ? AND origin = ?)sql",
                         {least_seconds, most_seconds, origin}, [&](SqlRow& row) {
                           const TrackId id = row.Int();
                           const uint64_t recording = row.Int();
                           visit(id, recording, Fingerprint(row.Text()));
                           return true;
                         });
}

absl::StatusOr<std::map<std::string, std::string>> SqliteReader::EarlierAudio(TrackId id) const {
  std::map<std::string, std::string> stamps;
  AKIN_RETURN_IF_ERROR(database_.Query(
      "SELECT audio_hash, stamp FROM earlier_audio WHERE track_id = ?", {id}, [&](SqlRow& row) {
        std::string& stamp = stamps[row.Text()];
        stamp = row.Text();
        return true;
      }));
  return stamps;
}

}  // namespace akin
