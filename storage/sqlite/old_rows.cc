#include "storage/sqlite/columns.h"
#include "storage/sqlite/schema.h"

namespace akin {
namespace {

constexpr TrackId kIdsPerStep = 2048;

// Each concerns the tracks with ids from ?1 to ?2, and leaves alone what has a checksum.
std::vector<std::string> Statements() {
  return {absl::StrCat("UPDATE tracks AS t SET facts_checksum = coalesce(facts_checksum, ",
                       FactsChecksum(), "), edits_checksum = coalesce(edits_checksum, ",
                       EditsChecksum(), "), prediction_checksum = coalesce(prediction_checksum, ",
                       BlobChecksum("t.id", "prediction"),
                       "), fingerprint_checksum = coalesce(fingerprint_checksum, ",
                       BlobChecksum("t.id", "fingerprint"),
                       ") FROM sources s WHERE s.id = source_id AND t.id BETWEEN ?1 AND ?2"),
          absl::StrCat(
              "UPDATE reindexed SET prediction_checksum = ", BlobChecksum("track_id", "prediction"),
              " WHERE track_id BETWEEN ?1 AND ?2 AND prediction_checksum IS NULL"),
          R"sql(
      INSERT OR IGNORE INTO descriptors (key, model_id, track_id, vector)
      SELECT (m.id << 40) + t.id, m.id, t.id, x'' FROM models m, tracks t
      WHERE role NOT LIKE 'next %' AND t.id BETWEEN ?1 AND ?2)sql",
          absl::StrCat("UPDATE descriptors SET vector_checksum = ", BlobChecksum("key", "vector"),
                       " WHERE track_id BETWEEN ?1 AND ?2 AND vector_checksum IS NULL")};
}

// Halves the range until the damage in it stands alone.
absl::Status RunPastDamage(Database& database, const std::string& sql, TrackId first,
                           TrackId last) {
  absl::Status status = database.Run(sql, {first, last});
  if (!absl::IsDataLoss(status)) return status;
  if (first == last) return absl::OkStatus();
  const TrackId middle = first + (last - first) / 2;
  AKIN_RETURN_IF_ERROR(RunPastDamage(database, sql, first, middle));
  return RunPastDamage(database, sql, middle + 1, last);
}

}  // namespace

absl::Status AddChecksums(Database& database) {
  AKIN_ASSIGN_OR_RETURN(const auto start, database.QueryInt("SELECT after_id FROM unchecked"));
  if (!start) return absl::OkStatus();
  // Of two witnesses the lower, since damage may have raised one and the loop must end.
  TrackId highest = INT64_MAX;
  for (const char* sql :
       {"SELECT coalesce(max(id), 0) FROM tracks", "SELECT seq FROM sqlite_sequence"})
    highest = std::min(highest, database.QueryInt(sql).value_or(std::nullopt).value_or(highest));
  if (highest == INT64_MAX) return DataLoss("the tracks cannot be counted");
  for (TrackId after = *start; after < highest; after += kIdsPerStep) {
    for (const std::string& sql : Statements()) {
      AKIN_RETURN_IF_ERROR(RunPastDamage(database, sql, after + 1, after + kIdsPerStep));
    }
    AKIN_RETURN_IF_ERROR(database.Run("UPDATE unchecked SET after_id = ?", {after + kIdsPerStep}));
  }
  return database.Run("DELETE FROM unchecked");
}

}  // namespace akin
