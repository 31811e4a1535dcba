#include "storage/sqlite/reader.h"

#include "storage/sqlite/columns.h"

namespace akin {

absl::StatusOr<ModelFiles> SqliteReader::Models(Stage stage) const {
  ModelFiles files;
  for (const Role role : kRoles) {
    AKIN_ASSIGN_OR_RETURN(const auto id, database_.QueryInt("SELECT id FROM models WHERE role = ?",
                                                            {StoredRole(role, stage)}));
    if (!id) continue;
    std::string& file = files[role];
    const absl::Status status =
        database_.Query("SELECT file FROM models WHERE id = ?", {*id}, [&](SqlRow& row) {
          file = row.Text();
          return false;
        });
    if (!absl::IsDataLoss(status)) AKIN_RETURN_IF_ERROR(status);
  }
  return files;
}

absl::StatusOr<int64_t> SqliteReader::Edition() const {
  AKIN_ASSIGN_OR_RETURN(const auto number, database_.QueryInt("SELECT number FROM edition"));
  return number.value_or(0);
}

absl::StatusOr<TrackId> SqliteReader::HighestId() const {
  AKIN_ASSIGN_OR_RETURN(
      const auto id, database_.QueryInt("SELECT seq FROM sqlite_sequence WHERE name = 'tracks'"));
  return id.value_or(0);
}

absl::StatusOr<std::vector<std::string>> SqliteReader::FileFaults() const {
  std::vector<std::string> faults;
  for (const char* sql :
       {"SELECT * FROM pragma_integrity_check WHERE integrity_check != 'ok'",
        R"(SELECT 'row ' || rowid || ' of ' || "table" || ' has lost its row of ' || parent
                             FROM pragma_foreign_key_check LIMIT 100)"}) {
    const absl::Status status = database_.Query(sql, {}, [&](SqlRow& row) {
      faults.push_back(row.Text());
      return true;
    });
    if (!status.ok() && !absl::IsDataLoss(status)) return status;
    if (!status.ok()) faults.emplace_back(status.message());
  }
  return faults;
}

absl::StatusOr<CatalogueCounts> SqliteReader::Counts() const {
  CatalogueCounts counts;
  AKIN_RETURN_IF_ERROR(database_.Query(R"sql(
      SELECT (SELECT count(*) FROM tracks), (SELECT count(*) FROM loose_tracks WHERE is_missing),
             (SELECT count(*) FROM sources WHERE failure != ''))sql",
                                       {}, [&](SqlRow& row) {
                                         counts = {row.Int(), row.Int(), row.Int()};
                                         return false;
                                       }));
  counts.present_tracks -= counts.missing_tracks;
  return counts;
}

absl::StatusOr<bool> SqliteReader::AwaitsReindex(TrackId id) const {
  AKIN_ASSIGN_OR_RETURN(const auto heard,
                        database_.QueryInt("SELECT 1 FROM reindexed WHERE track_id = ?", {id}));
  return !heard;
}

absl::StatusOr<int64_t> SqliteReader::CountAwaitingReindex() const {
  AKIN_ASSIGN_OR_RETURN(const auto count, database_.QueryInt(R"sql(
      SELECT (SELECT count(*) FROM tracks) - (SELECT count(*) FROM reindexed)
           - (SELECT count(*) FROM loose_tracks
              WHERE is_missing AND track_id NOT IN (SELECT track_id FROM reindexed)))sql"));
  return count.value_or(0);
}

}  // namespace akin
