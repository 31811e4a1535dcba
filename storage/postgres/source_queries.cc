#include "storage/postgres/reader.h"
#include "storage/sql/rows.h"

namespace akin {
namespace {

constexpr int kSourcesPerStep = 1001;

constexpr char kSelectSummaries[] = R"sql(
    SELECT origin, uri, stamp, audio_hash, failure, survey_version, is_away, content,
           (SELECT count(*) FROM tracks WHERE source_id = s.id AND is_missing = 0),
           (SELECT count(*) FROM tracks WHERE source_id = s.id AND is_missing = 1)
    FROM sources s WHERE)sql";

// The tracks of origin $2 that have or have had the audio $1.
constexpr char kTracksWithAudio[] = R"sql(
    (SELECT origin, uri, stamp, is_away, is_missing
     FROM sources s JOIN tracks ON source_id = s.id
     WHERE audio_hash = $1 AND origin = $2 AND is_missing = 0
     UNION ALL
     SELECT origin, uri, e.stamp, is_away, is_missing
     FROM earlier_audio e JOIN tracks t ON t.id = track_id JOIN sources s ON s.id = source_id
     WHERE e.audio_hash = $1 AND origin = $2 AND (is_missing = 1 OR s.audio_hash != $1)) found )sql";

}  // namespace

absl::StatusOr<std::optional<SourceSummary>> PostgresReader::FindSource(
    const SourceName& name) const {
  static const std::string sql = kSelectSummaries + IsNamed(1, 2);
  AKIN_ASSIGN_OR_RETURN(std::vector<SourceSummary> found,
                        database_->QueryAll(sql, {name.origin, name.uri}, ReadSummary));
  if (found.empty()) return std::nullopt;
  return std::move(found.front());
}

absl::Status PostgresReader::ScanSourcesWhere(
    const char* condition, const SourceName& prefix, std::string after,
    const std::function<bool(const SourceSummary&)>& visit) const {
  const std::string sql =
      absl::StrCat(kSelectSummaries, IsBetween(1, 2), "AND uri != $3 AND origin = $4 ", condition,
                   " ORDER BY substr(uri, 1, 1500), uri LIMIT ", kSourcesPerStep);
  while (true) {
    AKIN_ASSIGN_OR_RETURN(
        const std::vector<SourceSummary> found,
        database_->QueryAll(
            sql, {std::max(prefix.uri, after), EndOfPrefix(prefix.uri), after, prefix.origin},
            ReadSummary));
    if (!std::ranges::all_of(found, visit) || found.size() < kSourcesPerStep)
      return absl::OkStatus();
    after = found.back().source.name.uri;
  }
}

absl::Status PostgresReader::ScanSources(
    const SourceName& prefix, const std::string& after,
    const std::function<bool(const SourceSummary&)>& visit) const {
  return ScanSourcesWhere("", prefix, after, visit);
}

absl::Status PostgresReader::ScanFailedSources(
    const SourceName& prefix, const std::string& after,
    const std::function<bool(const SourceSummary&)>& visit) const {
  return ScanSourcesWhere("AND failure != ''", prefix, after, visit);
}

absl::Status PostgresReader::ScanSourcesOfAudio(
    const SourceName& prefix, const std::string& audio_hash, const std::string& after,
    const std::function<bool(const SourceSummary&)>& visit) const {
  return database_->Query(
      absl::StrCat(
          R"sql(
      SELECT origin, uri, (array_agg(stamp ORDER BY stamp DESC))[1], $1::bytea, '', 0::bigint, is_away, '',
             sum(1 - is_missing)::bigint, sum(is_missing)::bigint FROM)sql",
          kTracksWithAudio,
          "WHERE uri >= $3 AND uri < $4 AND uri > $5 GROUP BY uri, origin, is_away ORDER BY uri"),
      {audio_hash, prefix.origin, prefix.uri, EndOfPrefix(prefix.uri), after},
      [&](SqlRow& row) { return visit(ReadSummary(row)); });
}

absl::StatusOr<std::vector<std::string>> PostgresReader::UrisOfAudio(
    const std::string& origin, const std::string& audio_hash) const {
  // A file has at most a thousand tracks.
  return database_->QueryTexts(absl::StrCat("SELECT DISTINCT uri FROM (SELECT uri FROM",
                                            kTracksWithAudio, "LIMIT 2000) first LIMIT 100"),
                               {audio_hash, origin});
}

absl::StatusOr<std::optional<SourceName>> PostgresReader::FindTwin(
    const SourceName& name, const std::string& audio_hash) const {
  AKIN_ASSIGN_OR_RETURN(std::vector<SourceName> twins,
                        database_->QueryAll(R"sql(
      SELECT * FROM (SELECT origin, uri FROM sources WHERE audio_hash = $1 LIMIT 100) first
      WHERE origin != $2 OR uri != $3 ORDER BY origin = $2 LIMIT 1)sql",
                                            {audio_hash, name.origin, name.uri}, [](SqlRow& row) {
                                              return SourceName{row.Text(), row.Text()};
                                            }));
  if (twins.empty()) return std::nullopt;
  return std::move(twins.front());
}

absl::StatusOr<std::string> PostgresReader::ScanRules(const std::string& origin) const {
  AKIN_ASSIGN_OR_RETURN(
      const std::vector<std::string> rules,
      database_->QueryTexts("SELECT rules FROM scan_rules WHERE origin = $1", {origin}));
  return rules.empty() ? "" : rules.front();
}

absl::StatusOr<std::vector<std::string>> PostgresReader::Origins() const {
  return database_->QueryTexts("SELECT origin FROM sources UNION SELECT origin FROM scan_rules");
}

absl::StatusOr<std::vector<std::string>> PostgresReader::OriginsOf(const std::string& uri) const {
  return database_->QueryTexts(R"sql(
      SELECT origin FROM sources s WHERE substr(uri, 1, 1500) = substr($1::bytea, 1, 1500) AND uri = $1
        AND EXISTS (SELECT FROM tracks WHERE source_id = s.id)
      ORDER BY origin LIMIT 2)sql",
                               {uri});
}

absl::StatusOr<std::vector<int64_t>> PostgresReader::SourceIdsUnder(
    const std::string& uri_prefix) const {
  return database_->QueryInts("SELECT id FROM sources s WHERE" + IsBetween(1, 2),
                              {uri_prefix, EndOfPrefix(uri_prefix)});
}

}  // namespace akin
