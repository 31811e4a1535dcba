#include "storage/postgres/writer.h"

#include <random>

#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "models/analysis/packing.h"
#include "storage/sql/rows.h"

namespace akin {
namespace {

// $1 and $2 name its source, $3 is its id, and the other columns follow.
std::string PutTrack() {
  std::vector<std::string> columns = {"number", "start_seconds", "recording", "is_missing",
                                      "is_loose"};
  columns.insert(columns.end(), AttributeColumns().begin(), AttributeColumns().end());
  std::string marks;
  for (size_t i = 0; i < columns.size(); ++i) absl::StrAppend(&marks, ", $", i + 4);
  const std::string names = absl::StrJoin(columns, ", ");
  return absl::StrCat("INSERT INTO tracks (id, source_id, ", names,
                      ") VALUES ($3, (SELECT id FROM sources s WHERE", IsNamed(1, 2), ")", marks,
                      ") ON CONFLICT (id) DO UPDATE SET (source_id, ", names,
                      ") = (excluded.source_id", marks, ")");
}

// `chosen` selects their ids.
std::string DeleteTracks(const std::string& chosen) {
  return absl::StrCat("WITH gone AS (DELETE FROM tracks WHERE id IN (", chosen,
                      R"sql() RETURNING id),
      their_parts AS (DELETE FROM parts WHERE track_id IN (SELECT id FROM gone)),
      their_audio AS (DELETE FROM earlier_audio WHERE track_id IN (SELECT id FROM gone))
      SELECT id FROM gone)sql");
}

}  // namespace

absl::Status PostgresWriter::Save(const Source& source, std::span<Track> tracks) {
  // An insert that fails would use up an id, and sets of those take room in proportion to the
  // highest.
  static const std::string put_source = R"sql(
      WITH known AS (UPDATE sources s SET (stamp, audio_hash, failure, survey_version, is_away, content)
                                        = ($3, $4, $5, $6, $7, $8) WHERE)sql" +
                                        IsNamed(1, 2) + R"sql(RETURNING id)
      INSERT INTO sources (origin, uri, stamp, audio_hash, failure, survey_version, is_away, content)
      SELECT $1, $2, $3, $4, $5, $6, $7, $8 WHERE NOT EXISTS (SELECT FROM known))sql";
  AKIN_RETURN_IF_ERROR(database_.Send(
      put_source, {source.name.origin, source.name.uri, source.stamp, source.audio_hash,
                   source.failure, source.survey_version, source.is_away, source.content}));
  static const std::string put_track = PutTrack();
  LibraryHead& head = reader_.head();
  for (Track& track : tracks) {
    if (track.id == 0 || was_cleared_) ++head.track_count;
    if (track.id == 0) track.id = ++head.highest_id;
    track.source = source.name;
    changed_.Note(track.id);
    std::vector<SqlValue> values = {
        source.name.origin,  source.name.uri, track.id,         track.number,
        track.start_seconds, track.recording, track.is_missing, track.is_missing || source.is_away};
    std::list<std::string> texts;
    AppendAttributes(track, texts, values);
    AKIN_RETURN_IF_ERROR(database_.Send(put_track, values));
  }
  return absl::OkStatus();
}

absl::Status PostgresWriter::SavePart(TrackId id, const std::string& name,
                                      const std::string& bytes) {
  return database_.Send(
      "INSERT INTO parts VALUES ($1, $2, $3) ON CONFLICT (track_id, name) DO UPDATE SET bytes = $3",
      {id, name, bytes});
}

absl::Status PostgresWriter::SaveDescriptor(TrackId id, Role role, Stage stage,
                                            std::span<const float> descriptor) {
  changed_.Note(id);
  return SavePart(id, StoredRole(role, stage), PackDescriptor(descriptor));
}

absl::Status PostgresWriter::SavePrediction(TrackId id, Stage stage,
                                            const GenrePrediction& prediction) {
  return SavePart(id, PredictionPart(stage), prediction.Serialise());
}

absl::Status PostgresWriter::SaveFingerprint(TrackId id, const Fingerprint& fingerprint) {
  return SavePart(id, kFingerprintPart, fingerprint.bytes());
}

absl::Status PostgresWriter::SaveEarlierAudio(TrackId id, const Source& version) {
  return database_.Send(
      "INSERT INTO earlier_audio VALUES ($1, $2, $3) ON CONFLICT (track_id, audio_hash) DO UPDATE "
      "SET stamp = $3",
      {id, version.audio_hash, version.stamp});
}

absl::Status PostgresWriter::DeleteTrack(TrackId id) {
  static const std::string sql = DeleteTracks("$1::bigint");
  AKIN_ASSIGN_OR_RETURN(const std::vector<TrackId> gone, database_.QueryInts(sql, {id}));
  reader_.head().track_count -= std::ssize(gone);
  return changed_.Note(gone);
}

absl::Status PostgresWriter::DeleteSource(const SourceName& name) {
  static const std::string sql = DeleteTracks(
      "SELECT t.id FROM sources s JOIN tracks t ON source_id = s.id WHERE" + IsNamed(1, 2));
  AKIN_ASSIGN_OR_RETURN(const std::vector<TrackId> gone,
                        database_.QueryInts(sql, {name.origin, name.uri}));
  reader_.head().track_count -= std::ssize(gone);
  AKIN_RETURN_IF_ERROR(changed_.Note(gone));
  return database_.Send("DELETE FROM sources s WHERE" + IsNamed(1, 2), {name.origin, name.uri});
}

absl::Status PostgresWriter::RenameSources(const SourceName& from, const SourceName& to,
                                           const std::vector<std::string>& staying) {
  const std::string list = absl::StrCat(
      "{",
      absl::StrJoin(staying, ",",
                    [](std::string* text, const std::string& uri) {
                      absl::StrAppend(text, R"("\\x)", absl::BytesToHexString(uri), "\"");
                    }),
      "}");
  return changed_.Note(database_.QueryInts(
      absl::StrCat(
          "WITH moved AS (UPDATE sources s SET origin = $4, uri = $5::bytea || substr(uri, "
          "length($1::bytea) + 1) WHERE",
          IsBetween(1, 2),
          "AND origin = $3 AND uri NOT IN (SELECT unnest($6::text::bytea[])) RETURNING id) "
          "SELECT t.id FROM moved JOIN tracks t ON source_id = moved.id"),
      {from.uri, EndOfPrefix(from.uri), from.origin, to.origin, to.uri, list}));
}

absl::Status PostgresWriter::SaveScanRules(const std::string& origin, const std::string& rules) {
  return database_.Send(
      "INSERT INTO scan_rules VALUES ($1, $2) ON CONFLICT (origin) DO UPDATE SET rules = $2",
      {origin, rules});
}

absl::Status PostgresWriter::ReserveIds(TrackId highest) {
  reader_.head().highest_id = std::max(reader_.head().highest_id, highest);
  return absl::OkStatus();
}

absl::Status PostgresWriter::DropModel(Role role, Stage stage) {
  const std::string name = StoredRole(role, stage);
  return database_.Send(R"sql(
      WITH gone AS (DELETE FROM models WHERE role = $1 RETURNING role)
      DELETE FROM parts WHERE EXISTS (SELECT FROM gone) AND name = $1)sql",
                        {name});
}

absl::Status PostgresWriter::AddNextModel(Role role, const std::string& file) {
  return InsertModel(database_, role, Stage::kNext, file);
}

absl::Status PostgresWriter::PromoteModel(Role role) {
  changed_.NoteAll();
  return database_.Send(
      "WITH model AS (UPDATE models SET role = $1 WHERE role = $2) UPDATE parts SET name = $1 "
      "WHERE name = $2",
      {RoleName(role), StoredRole(role, Stage::kNext)});
}

absl::Status PostgresWriter::BeginEdition() {
  ++reader_.head().edition;
  return database_.Send("DELETE FROM parts WHERE name = $1", {PredictionPart(Stage::kNext)});
}

absl::Status PostgresWriter::Clear(const ModelFiles& models) {
  was_cleared_ = true;
  changed_.NoteAll();
  reader_.head().track_count = 0;
  // TRUNCATE would empty them for the readers that are under way, too.
  for (const char* table : {"earlier_audio", "parts", "tracks", "sources", "scan_rules", "models"})
    AKIN_RETURN_IF_ERROR(database_.Send(absl::StrCat("DELETE FROM ", table)));
  for (const auto& [role, file] : models)
    AKIN_RETURN_IF_ERROR(InsertModel(database_, role, Stage::kCurrent, file));
  return absl::OkStatus();
}

absl::Status PostgresWriter::Commit() {
  LibraryHead& head = reader_.head();
  if (!changed_.empty()) {
    const LogEntry::Row row = std::move(changed_).Finish(head.revision);
    std::random_device device;
    head.revision = {head.revision.number + 1, std::uniform_int_distribution<int64_t>()(device)};
    AKIN_RETURN_IF_ERROR(database_.Send(
        "WITH old AS (DELETE FROM changes WHERE revision <= $4) INSERT INTO changes VALUES ($1, "
        "$2, $3)",
        {head.revision.number, head.revision.mark, row.track_ids, row.dropped_through}));
  }
  AKIN_RETURN_IF_ERROR(database_.Send(
      "UPDATE akin SET (edition, revision, mark, highest_id, track_count) = ($1, $2, $3, $4, $5)",
      {head.edition, head.revision.number, head.revision.mark, head.highest_id, head.track_count}));
  AKIN_RETURN_IF_ERROR(database_.Send("COMMIT"));
  return database_.Finish();
}

}  // namespace akin
