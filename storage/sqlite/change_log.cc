#include <algorithm>
#include <cstring>

#include "storage/sqlite/columns.h"
#include "storage/sqlite/writer.h"

namespace akin {
namespace {

// More than an index lets pass before it is saved, in a library of ten million.
constexpr int64_t kLoggedRevisions = 100'000;

void SortUniquely(std::vector<TrackId>& ids) {
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
}

}  // namespace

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
  std::vector<TrackId> ids;
  std::optional<Revision> reached;
  const absl::Status status = database_.Query(sql, {revision.number}, [&](SqlRow row) {
    const Revision next{row.Int(), row.Int()};
    if (reached) {
      const absl::string_view bytes = row.Bytes();
      const size_t count = bytes.size() / sizeof(TrackId);
      if (next.number - 1 != reached->number || row.Int() == 0 || count == 0 ||
          ids.size() + count > kMaxLoggedTracks) {
        return false;
      }
      ids.resize(ids.size() + count);
      std::memcpy(&ids[ids.size() - count], bytes.data(), count * sizeof(TrackId));
    } else if (next != revision) {
      return false;
    }
    reached = next;
    return true;
  });
  if (!absl::IsDataLoss(status)) AKIN_RETURN_IF_ERROR(status);
  if (!reached || *reached != LatestRevision().value_or(Revision())) return std::nullopt;
  SortUniquely(ids);
  return ids;
}

absl::Status SqliteWriter::NoteChanged(const std::string& sql, Database::Values values) {
  return database_.Query(sql, values, [&](SqlRow row) {
    changed_.push_back(row.Int());
    return true;
  });
}

absl::Status SqliteWriter::LogChanges() {
  SortUniquely(changed_);
  const bool starts_afresh = has_changed_all_ || changed_.size() > kMaxLoggedTracks;
  if (starts_afresh) changed_.clear();
  if (!starts_afresh && changed_.empty()) return absl::OkStatus();
  AKIN_ASSIGN_OR_RETURN(const Revision latest, reader_.LatestRevision());
  AKIN_RETURN_IF_ERROR(database_.Run("DELETE FROM changes WHERE revision <= ?",
                                     {latest.number - (starts_afresh ? 0 : kLoggedRevisions)}));
  static const std::string sql =
      "INSERT INTO changes VALUES (?1, random(), ?2, " + BlobChecksum("?1", "?2") + ")";
  return database_.Run(sql,
                       {latest.number + 1, Blob{{reinterpret_cast<const char*>(changed_.data()),
                                                 changed_.size() * sizeof(TrackId)}}});
}

}  // namespace akin
