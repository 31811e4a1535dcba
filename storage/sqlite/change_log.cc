#include "storage/sqlite/columns.h"
#include "storage/sqlite/writer.h"

namespace akin {

absl::StatusOr<Revision> SqliteReader::LatestRevision() const {
  AKIN_ASSIGN_OR_RETURN(
      const std::vector<Revision> latest,
      database_.QueryAll("SELECT revision, mark FROM changes ORDER BY revision DESC LIMIT 1", {},
                         [](SqlRow& row) {
                           return Revision{row.Int(), row.Int()};
                         }));
  return latest.empty() ? Revision() : latest.front();
}

absl::StatusOr<std::optional<std::vector<TrackId>>> SqliteReader::ChangesSince(
    const Revision& revision) const {
  static const std::string sql = "SELECT revision, mark, track_ids, track_ids_checksum = " +
                                 BlobChecksum("revision", "track_ids") +
                                 " FROM changes WHERE revision >= ? ORDER BY revision";
  LogWalk walk(revision);
  const absl::Status status = database_.Query(sql, {revision.number}, [&](SqlRow& row) {
    const Revision next{row.Int(), row.Int()};
    const absl::string_view track_ids = row.Bytes();
    return walk.Take(next, row.Int() != 0 ? track_ids : "");
  });
  if (!absl::IsDataLoss(status)) AKIN_RETURN_IF_ERROR(status);
  return std::move(walk).Finish(LatestRevision().value_or(Revision()));
}

absl::Status SqliteWriter::LogChanges() {
  if (changed_.empty()) return absl::OkStatus();
  AKIN_ASSIGN_OR_RETURN(const Revision latest, reader_.LatestRevision());
  const LogEntry::Row row = std::exchange(changed_, {}).Finish(latest);
  AKIN_RETURN_IF_ERROR(
      database_.Run("DELETE FROM changes WHERE revision <= ?", {row.dropped_through}));
  static const std::string sql =
      "INSERT INTO changes VALUES (?1, random(), ?2, " + BlobChecksum("?1", "?2") + ")";
  return database_.Run(sql, {latest.number + 1, Blob{row.track_ids}});
}

}  // namespace akin
