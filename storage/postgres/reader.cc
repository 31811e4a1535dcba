#include "storage/postgres/reader.h"

#include "storage/sql/change_log.h"
#include "storage/sql/rows.h"

namespace akin {

absl::StatusOr<ModelFiles> PostgresReader::Models(Stage stage) const {
  ModelFiles files;
  for (const Role role : kRoles) {
    AKIN_ASSIGN_OR_RETURN(std::vector<std::string> found,
                          database_->QueryTexts("SELECT file FROM models WHERE role = $1",
                                                {StoredRole(role, stage)}));
    if (!found.empty()) files[role] = std::move(found.front());
  }
  return files;
}

absl::StatusOr<int64_t> PostgresReader::Edition() const { return head_.edition; }

absl::StatusOr<TrackId> PostgresReader::HighestId() const { return head_.highest_id; }

absl::StatusOr<Revision> PostgresReader::LatestRevision() const { return head_.revision; }

absl::StatusOr<std::optional<std::vector<TrackId>>> PostgresReader::ChangesSince(
    const Revision& revision) const {
  LogWalk walk(revision);
  AKIN_RETURN_IF_ERROR(database_->Query(
      "SELECT revision, mark, track_ids FROM changes WHERE revision >= $1 ORDER BY revision",
      {revision.number}, [&](SqlRow& row) {
        const Revision next{row.Int(), row.Int()};
        return walk.Take(next, row.Bytes());
      }));
  return std::move(walk).Finish(head_.revision);
}

absl::StatusOr<std::vector<std::string>> PostgresReader::FileFaults() const {
  return database_->QueryTexts(R"sql(
      (SELECT 'track ' || id || ' has lost its file' FROM tracks t
       WHERE NOT EXISTS (SELECT FROM sources WHERE id = t.source_id) LIMIT 100)
      UNION ALL
      SELECT 'the count of the tracks is wrong' FROM akin WHERE track_count != (SELECT count(*) FROM tracks))sql");
}

absl::StatusOr<CatalogueCounts> PostgresReader::Counts() const {
  CatalogueCounts counts;
  AKIN_RETURN_IF_ERROR(database_->Query(R"sql(
      SELECT (SELECT count(*) FROM tracks WHERE is_loose = 1 AND is_missing = 1),
             (SELECT count(*) FROM sources WHERE failure != ''))sql",
                                        {}, [&](SqlRow& row) {
                                          counts = {0, row.Int(), row.Int()};
                                          return false;
                                        }));
  counts.present_tracks = head_.track_count - counts.missing_tracks;
  return counts;
}

absl::StatusOr<bool> PostgresReader::AwaitsReindex(TrackId id) const {
  AKIN_ASSIGN_OR_RETURN(const auto prediction, ReadPart(id, PredictionPart(Stage::kNext)));
  return !prediction;
}

absl::StatusOr<int64_t> PostgresReader::CountAwaitingReindex() const {
  AKIN_ASSIGN_OR_RETURN(const auto count, database_->QueryInt(R"sql(
      SELECT count(*) FROM tracks
      WHERE is_missing = 0 AND NOT EXISTS (SELECT FROM parts WHERE track_id = id AND name = $1))sql",
                                                              {PredictionPart(Stage::kNext)}));
  return count.value_or(0);
}

}  // namespace akin
