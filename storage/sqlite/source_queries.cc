#include "storage/sqlite/columns.h"
#include "storage/sqlite/reader.h"

namespace akin {
namespace {

constexpr char kSummary[] = R"sql(
    s.origin, s.uri, s.stamp, s.audio_hash, s.failure, s.survey_version, s.is_away, s.content,
    (SELECT count(*) FROM tracks WHERE source_id = s.id AND number >= 0),
    (SELECT count(*) FROM tracks WHERE source_id = s.id AND number < 0))sql";

// The tracks of origin ?2 that have or have had the audio ?1.
constexpr char kTracksOfAudio[] = R"sql(
    SELECT origin, uri, stamp, is_away, number
    FROM sources s INDEXED BY sources_by_audio CROSS JOIN tracks ON source_id = s.id
    WHERE audio_hash = ?1 AND origin = ?2 AND number >= 0
    UNION ALL
    SELECT origin, uri, e.stamp, is_away, number
    FROM earlier_audio e CROSS JOIN tracks t ON t.id = track_id JOIN sources s ON s.id = source_id
    WHERE e.audio_hash = ?1 AND origin = ?2 AND (number < 0 OR s.audio_hash != ?1))sql";

// `way` follows the name of the table, and ends where a condition may come.
absl::Status ScanUnder(Database& database, const char* way, const SourceName& prefix,
                       const std::string& after,
                       const std::function<bool(const SourceSummary&)>& visit) {
  return database.Query(
      absl::StrCat("SELECT ", kSummary, " FROM sources s ", way,
                   " uri >= ? AND uri < ? AND uri != ? AND origin = ? ORDER BY uri"),
      {std::max(prefix.uri, after), EndOfPrefix(prefix.uri), after, prefix.origin},
      [&](SqlRow& row) { return visit(ReadSummary(row)); });
}

}  // namespace

bool HasSoundNames(Database& database) {
  const auto sum_of = [&](const char* way) {
    // One bit turns a text into a blob of the same bytes, which sorts elsewhere and equals no text.
    return database.QueryInt(absl::StrCat(
        "SELECT sum(checksum(id, uri, -id, origin) + (uri < x'') + (origin < x'')) FROM sources ",
        way));
  };
  const auto in_table = sum_of("NOT INDEXED");
  return in_table.ok() && in_table == sum_of("INDEXED BY sqlite_autoindex_sources_1");
}

void SqliteReader::NoteIfNamesAreDamaged() const {
  if (state_.has_sound_names.valid() && !state_.has_sound_names.get())
    damage_.NotePart("its file names");
}

absl::StatusOr<std::optional<SourceSummary>> SqliteReader::FindSource(
    const SourceName& name) const {
  // The index `i` and the row `s` each have the name, and must agree.
  static const std::string sql = absl::StrCat(
      "SELECT ", kSummary, " FROM sources i LEFT JOIN sources s NOT INDEXED ON s.id = i.id ",
      "WHERE i.uri = ? AND i.origin = ?");
  AKIN_ASSIGN_OR_RETURN(std::vector<SourceSummary> found,
                        database_.QueryAll(sql, {name.uri, name.origin}, ReadSummary));
  if (found.empty()) {
    NoteIfNamesAreDamaged();
    return std::nullopt;
  }
  if (found.front().source.name != name) return DamagedNames();
  return std::move(found.front());
}

absl::Status SqliteReader::ScanSources(
    const SourceName& prefix, const std::string& after,
    const std::function<bool(const SourceSummary&)>& visit) const {
  return ScanUnder(database_, "WHERE", prefix, after, visit);
}

absl::Status SqliteReader::ScanFailedSources(
    const SourceName& prefix, const std::string& after,
    const std::function<bool(const SourceSummary&)>& visit) const {
  return ScanUnder(database_, "INDEXED BY failed_sources WHERE failure != '' AND", prefix, after,
                   visit);
}

absl::Status SqliteReader::ScanSourcesOfAudio(
    const SourceName& prefix, const std::string& audio_hash, const std::string& after,
    const std::function<bool(const SourceSummary&)>& visit) const {
  return database_.Query(
      absl::StrCat("SELECT origin, uri, max(stamp), ?1, '', 0, is_away, '', sum(number >= 0), "
                   "sum(number < 0) FROM (",
                   kTracksOfAudio,
                   ") WHERE uri >= ?3 AND uri < ?4 AND uri > ?5 GROUP BY uri ORDER BY uri"),
      {Blob{audio_hash}, prefix.origin, prefix.uri, EndOfPrefix(prefix.uri), after},
      [&](SqlRow& row) { return visit(ReadSummary(row)); });
}

absl::StatusOr<std::vector<std::string>> SqliteReader::UrisOfAudio(
    const std::string& origin, const std::string& audio_hash) const {
  return database_.QueryTexts(
      absl::StrCat("SELECT DISTINCT uri FROM (", kTracksOfAudio, ") LIMIT 100"),
      {Blob{audio_hash}, origin});
}

absl::StatusOr<std::optional<SourceName>> SqliteReader::FindTwin(
    const SourceName& name, const std::string& audio_hash) const {
  AKIN_ASSIGN_OR_RETURN(
      std::vector<SourceName> twins,
      database_.QueryAll(R"sql(
          SELECT * FROM (SELECT origin, uri FROM sources WHERE audio_hash = ?1 LIMIT 100)
          WHERE (origin, uri) != (?2, ?3) ORDER BY origin = ?2 LIMIT 1)sql",
                         {Blob{audio_hash}, name.origin, name.uri}, [](SqlRow& row) {
                           return SourceName{row.Text(), row.Text()};
                         }));
  if (twins.empty()) return std::nullopt;
  return std::move(twins.front());
}

absl::StatusOr<std::string> SqliteReader::ScanRules(const std::string& origin) const {
  std::optional<std::string> rules = "";
  AKIN_RETURN_IF_ERROR(database_.Query("SELECT rules, rules_checksum, " +
                                           BlobChecksum("0", "rules") +
                                           " FROM scan_rules WHERE origin = ?",
                                       {origin}, [&](SqlRow& row) {
                                         rules = row.Text();
                                         if (!IsSound(row)) rules.reset();
                                         return false;
                                       }));
  if (!rules) return DataLoss("the exclusions are damaged; drop them with `akin exclude --clear`");
  return *std::move(rules);
}

absl::StatusOr<std::vector<std::string>> SqliteReader::Origins() const {
  return database_.QueryTexts("SELECT origin FROM sources UNION SELECT origin FROM scan_rules");
}

absl::StatusOr<std::vector<std::string>> SqliteReader::OriginsOf(const std::string& uri) const {
  return database_.QueryTexts(R"sql(
      SELECT origin FROM sources s WHERE uri = ? AND EXISTS (SELECT 1 FROM tracks WHERE source_id = s.id)
      ORDER BY origin LIMIT 2)sql",
                              {uri});
}

absl::StatusOr<std::vector<int64_t>> SqliteReader::SourceIdsUnder(
    const std::string& uri_prefix) const {
  NoteIfNamesAreDamaged();
  return database_.QueryInts("SELECT id FROM sources WHERE uri >= ? AND uri < ?",
                             {uri_prefix, EndOfPrefix(uri_prefix)});
}

}  // namespace akin
