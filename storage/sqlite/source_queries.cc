#include "absl/strings/match.h"
#include "storage/sqlite/reader.h"

namespace akin {
namespace {

// The entries `i` of the index of names, each beside the row `s` that it points to.
constexpr char kNamesWithRows[] = " FROM sources i LEFT JOIN sources s NOT INDEXED ON s.id = i.id ";
constexpr char kNamesAgree[] = "SELECT i.uri IS s.uri AND i.origin IS s.origin";

constexpr char kSummary[] = R"sql(
    s.origin, s.uri, s.stamp, s.audio_hash, s.failure, s.survey_version, s.is_away,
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

// Sorts above every URI that starts with `prefix`, since UTF-8 never uses this byte.
std::string EndOfPrefix(const std::string& prefix) { return prefix + "\xFF"; }

SourceSummary ReadSummary(SqlRow& row) {
  // A braced list is evaluated from left to right.
  return {{{row.Text(), row.Text()},
           row.Text(),
           row.Text(),
           row.Text(),
           static_cast<int>(row.Int()),
           row.Int() != 0},
          static_cast<int>(row.Int()),
          static_cast<int>(row.Int())};
}

absl::Status DamagedNames() {
  return DataLoss("the library's file names are damaged; run `akin check`");
}

}  // namespace

absl::Status SqliteReader::CheckNamesAround(const SourceName& name) const {
  for (const char* side :
       {">= (?, ?) ORDER BY i.uri, i.origin", "< (?, ?) ORDER BY i.uri DESC, i.origin DESC"}) {
    AKIN_ASSIGN_OR_RETURN(
        const auto agree,
        database_.QueryInt(
            absl::StrCat(kNamesAgree, kNamesWithRows, "WHERE (i.uri, i.origin) ", side, " LIMIT 1"),
            {name.uri, name.origin}));
    if (agree == 0) return DamagedNames();
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<SourceSummary>> SqliteReader::FindSource(
    const SourceName& name) const {
  static const std::string sql =
      absl::StrCat("SELECT ", kSummary, kNamesWithRows, "WHERE i.uri = ? AND i.origin = ?");
  AKIN_ASSIGN_OR_RETURN(std::vector<SourceSummary> found,
                        database_.QueryAll(sql, {name.uri, name.origin}, ReadSummary));
  if (found.empty()) {
    AKIN_RETURN_IF_ERROR(CheckNamesAround(name));
    return std::nullopt;
  }
  if (found.front().source.name != name) return DamagedNames();
  return std::move(found.front());
}

absl::Status SqliteReader::ScanSources(
    const SourceName& prefix, const std::string& after,
    const std::function<bool(const SourceSummary&)>& visit) const {
  return database_.Query(
      absl::StrCat("SELECT ", kSummary,
                   " FROM sources s WHERE uri >= ? AND uri < ? AND uri != ? AND origin = ? "
                   "ORDER BY uri"),
      {std::max(prefix.uri, after), EndOfPrefix(prefix.uri), after, prefix.origin},
      [&](SqlRow row) { return visit(ReadSummary(row)); });
}

absl::Status SqliteReader::ScanSourcesOfAudio(
    const SourceName& prefix, const std::string& audio_hash, const std::string& after,
    const std::function<bool(const SourceSummary&)>& visit) const {
  return database_.Query(
      absl::StrCat("SELECT origin, uri, max(stamp), ?1, '', 0, is_away, sum(number >= 0), "
                   "sum(number < 0) FROM (",
                   kTracksOfAudio,
                   ") WHERE uri >= ?3 AND uri < ?4 AND uri > ?5 GROUP BY uri ORDER BY uri"),
      {Blob{audio_hash}, prefix.origin, prefix.uri, EndOfPrefix(prefix.uri), after},
      [&](SqlRow row) { return visit(ReadSummary(row)); });
}

absl::StatusOr<std::vector<std::string>> SqliteReader::UrisOfAudio(
    const std::string& origin, const std::string& audio_hash) const {
  return database_.QueryAll(
      absl::StrCat("SELECT DISTINCT uri FROM (", kTracksOfAudio, ") LIMIT 100"),
      {Blob{audio_hash}, origin}, [](SqlRow& row) { return row.Text(); });
}

absl::StatusOr<std::vector<int64_t>> SqliteReader::SourceIdsUnder(
    const std::string& uri_prefix) const {
  std::vector<int64_t> ids;
  // The end is found here and not by the query, which a damaged entry would end early.
  absl::Status status = database_.Query(
      absl::StrCat(kNamesAgree, ", i.id, i.uri", kNamesWithRows, "WHERE i.uri >= ? ORDER BY i.uri"),
      {uri_prefix}, [&](SqlRow row) {
        const bool is_sound = row.Int() != 0;
        const int64_t id = row.Int();
        if (!is_sound) damage_.NotePart("its file names");
        if (!absl::StartsWith(row.Bytes(), uri_prefix)) return !is_sound;
        ids.push_back(id);
        return true;
      });
  status.Update(CheckNamesAround({"", uri_prefix}));
  if (absl::IsDataLoss(status)) {
    damage_.NotePart("its file names");
  } else {
    AKIN_RETURN_IF_ERROR(status);
  }
  return ids;
}

}  // namespace akin
