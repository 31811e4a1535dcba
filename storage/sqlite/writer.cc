#include "storage/sqlite/writer.h"

#include "models/analysis/packing.h"
#include "storage/sqlite/columns.h"

namespace akin {
namespace {

// ?1 is the id, or NULL for a new one. The columns are then numbered from ?2.
std::string UpsertTrack() {
  std::vector<std::string> columns = {"source_id", "number", "missing_number", "start_seconds",
                                      "recording"};
  columns.insert(columns.end(), AttributeColumns().begin(), AttributeColumns().end());
  std::string names;
  std::string marks;
  for (size_t i = 0; i < columns.size(); ++i) {
    absl::StrAppend(&names, i == 0 ? "" : ", ", columns[i]);
    absl::StrAppend(&marks, i == 0 ? "?" : ", ?", i + 2);
  }
  return absl::StrCat("INSERT INTO tracks (id, ", names, ", prediction, fingerprint) VALUES (?1, ",
                      marks, ", x'', x'') ON CONFLICT (id) DO UPDATE SET (", names, ") = (", marks,
                      ") RETURNING id");
}

}  // namespace

absl::Status SqliteWriter::Save(const Source& source, std::span<Track> tracks) {
  AKIN_ASSIGN_OR_RETURN(
      const std::optional<int64_t> source_id,
      database_.QueryInt(
          R"sql(
          INSERT INTO sources (uri, origin, stamp, audio_hash, failure, survey_version, is_away,
                               content)
          VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
          ON CONFLICT DO UPDATE SET (stamp, audio_hash, failure, survey_version, is_away, content)
                                  = (?3, ?4, ?5, ?6, ?7, ?8)
          RETURNING id)sql",
          {source.name.uri, source.name.origin, source.stamp, Blob{source.audio_hash},
           source.failure, source.survey_version, source.is_away, source.content}));
  // Tracks may be taking each other's numbers.
  for (const Track& track : tracks.subspan(tracks.empty() ? 0 : 1)) {
    AKIN_RETURN_IF_ERROR(database_.Run("UPDATE tracks SET number = -id WHERE id = ?", {track.id}));
  }
  for (Track& track : tracks) {
    track.source_id = source_id.value_or(0);
    track.source = source.name;
    AKIN_RETURN_IF_ERROR(SaveTrack(track, source.is_away));
  }
  return absl::OkStatus();
}

absl::Status SqliteWriter::SaveTrack(Track& track, bool is_away) {
  static const std::string upsert = UpsertTrack();
  std::vector<SqlValue> values = {track.id == 0 ? SqlValue() : track.id,
                                  track.source_id,
                                  track.is_missing ? -track.id : track.number,
                                  track.is_missing ? track.number : SqlValue(),
                                  track.start_seconds,
                                  track.recording};
  std::list<std::string> texts;
  AppendAttributes(track, texts, values);
  AKIN_ASSIGN_OR_RETURN(const std::optional<TrackId> id, database_.QueryInt(upsert, values));
  changed_.Note(track.id = id.value_or(0));

  // Adding one keeps a damaged part from passing for sound.
  static const std::string seal =
      absl::StrCat("UPDATE tracks AS t SET facts_checksum = ", FactsChecksum(),
                   " + ?, edits_checksum = ", EditsChecksum(),
                   " + ? FROM sources s WHERE s.id = source_id AND t.id = ?");
  AKIN_RETURN_IF_ERROR(
      database_.Run(seal, {track.has_damaged_facts, track.has_damaged_edits, track.id}));
  if (!track.is_missing && !is_away)
    return database_.Run("DELETE FROM loose_tracks WHERE track_id = ?", {track.id});
  return database_.Run("INSERT OR REPLACE INTO loose_tracks VALUES (?, ?, ?)",
                       {track.id, track.duration_seconds(), track.is_missing});
}

absl::Status SqliteWriter::SaveDescriptor(TrackId id, Role role, Stage stage,
                                          std::span<const float> descriptor) {
  static const std::string sql =
      "INSERT OR REPLACE INTO descriptors SELECT (id << 40) + ?1, id, ?1, ?2, " +
      BlobChecksum("(id << 40) + ?1", "?2") + " FROM models WHERE role = ?3";
  changed_.Note(id);
  return database_.Run(sql, {id, Blob{PackDescriptor(descriptor)}, StoredRole(role, stage)});
}

absl::Status SqliteWriter::SaveBlob(TrackId id, absl::string_view column,
                                    const std::string& bytes) {
  return database_.Run(absl::StrCat("UPDATE tracks SET ", column, " = ?2, ", column,
                                    "_checksum = ", BlobChecksum("?1", "?2"), " WHERE id = ?1"),
                       {id, Blob{bytes}});
}

absl::Status SqliteWriter::SavePrediction(TrackId id, Stage stage,
                                          const GenrePrediction& prediction) {
  if (stage == Stage::kCurrent) return SaveBlob(id, "prediction", prediction.Serialise());
  return database_.Run(
      "INSERT OR REPLACE INTO reindexed VALUES (?1, ?2, ?3, " + BlobChecksum("?1", "?3") + ")",
      {id, prediction.SureGenre(), Blob{prediction.Serialise()}});
}

absl::Status SqliteWriter::SaveFingerprint(TrackId id, const Fingerprint& fingerprint) {
  return SaveBlob(id, "fingerprint", fingerprint.bytes());
}

absl::Status SqliteWriter::SaveEarlierAudio(TrackId id, const Source& version) {
  return database_.Run("INSERT OR REPLACE INTO earlier_audio VALUES (?, ?, ?)",
                       {id, Blob{version.audio_hash}, version.stamp});
}

absl::Status SqliteWriter::DeleteTrack(TrackId id) {
  changed_.Note(id);
  return database_.Run("DELETE FROM tracks WHERE id = ?", {id});
}

absl::Status SqliteWriter::DeleteSource(const SourceName& name) {
  AKIN_RETURN_IF_ERROR(changed_.Note(database_.QueryInts(
      "SELECT t.id FROM sources s JOIN tracks t ON source_id = s.id WHERE uri = ? AND origin = ?",
      {name.uri, name.origin})));
  return database_.Run("DELETE FROM sources WHERE uri = ? AND origin = ?", {name.uri, name.origin});
}

absl::Status SqliteWriter::RenameSources(const SourceName& from, const SourceName& to,
                                         const std::vector<std::string>& staying) {
  AKIN_RETURN_IF_ERROR(database_.RunScript(
      "CREATE TEMP TABLE IF NOT EXISTS moves (moved_id INTEGER PRIMARY KEY, new_uri TEXT)"));
  AKIN_RETURN_IF_ERROR(
      database_.Run("INSERT INTO moves SELECT id, ?4 || substr(uri, length(?2) + 1) FROM sources "
                    "WHERE origin = ?1 AND uri >= ?2 AND uri < ?3",
                    {from.origin, from.uri, EndOfPrefix(from.uri), to.uri}));
  for (const std::string& uri : staying) {
    AKIN_RETURN_IF_ERROR(database_.Run(
        "DELETE FROM moves WHERE moved_id = (SELECT id FROM sources WHERE uri = ? AND origin = ?)",
        {uri, from.origin}));
  }
  // A checksum that is wrong stays wrong by as much.
  AKIN_RETURN_IF_ERROR(database_.Run(
      absl::StrCat(
          "UPDATE tracks AS t SET facts_checksum = facts_checksum - ", FactsChecksum(), " + ",
          FactsChecksum("?1", "new_uri"),
          " FROM moves CROSS JOIN sources s ON s.id = moved_id WHERE source_id = moved_id"),
      {to.origin}));
  AKIN_RETURN_IF_ERROR(database_.Run(
      "UPDATE sources SET origin = ?, uri = new_uri FROM moves WHERE id = moved_id", {to.origin}));
  AKIN_RETURN_IF_ERROR(changed_.Note(
      database_.QueryInts("SELECT id FROM moves CROSS JOIN tracks ON source_id = moved_id")));
  return database_.Run("DELETE FROM moves");
}

absl::Status SqliteWriter::SaveScanRules(const std::string& origin, const std::string& rules) {
  return database_.Run(
      "INSERT OR REPLACE INTO scan_rules VALUES (?1, ?2, " + BlobChecksum("0", "?2") + ")",
      {origin, Blob{rules}});
}

absl::Status SqliteWriter::DropModel(Role role, Stage stage) {
  AKIN_ASSIGN_OR_RETURN(
      const std::optional<int64_t> id,
      database_.QueryInt("SELECT id FROM models WHERE role = ?", {StoredRole(role, stage)}));
  if (!id) return absl::OkStatus();
  AKIN_RETURN_IF_ERROR(database_.Run(
      "DELETE FROM descriptors WHERE key >= ?1 << 40 AND key < (?1 + 1) << 40", {*id}));
  return database_.Run("DELETE FROM models WHERE id = ?", {*id});
}

absl::Status SqliteWriter::BeginEdition() {
  return database_.RunScript("DELETE FROM reindexed; UPDATE edition SET number = number + 1");
}

absl::Status SqliteWriter::AddNextModel(Role role, const std::string& file) {
  return database_.Run("INSERT INTO models (role, file) VALUES (?, ?)",
                       {StoredRole(role, Stage::kNext), Blob{file}});
}

absl::Status SqliteWriter::PromoteModel(Role role) {
  changed_.NoteAll();
  return database_.Run("UPDATE models SET role = ? WHERE role = ?",
                       {RoleName(role), StoredRole(role, Stage::kNext)});
}

absl::Status SqliteWriter::ReserveIds(TrackId highest) {
  AKIN_ASSIGN_OR_RETURN(const TrackId own, reader_.HighestId());
  AKIN_RETURN_IF_ERROR(database_.Run("DELETE FROM sqlite_sequence"));
  return database_.Run("INSERT INTO sqlite_sequence VALUES ('tracks', ?)",
                       {std::max(own, highest)});
}

}  // namespace akin
