// The parts of Catalogue that copy or replace it as a whole: backups, and changes of models.

#include "storage/sqlite/catalogue.h"
#include "storage/sqlite/schema.h"

namespace akin {
namespace {

absl::Status DropModel(Database& database, const std::string& stored_role) {
  AKIN_ASSIGN_OR_RETURN(const std::optional<int64_t> id,
                        database.QueryInt("SELECT id FROM models WHERE role = ?", {stored_role}));
  if (!id) return absl::OkStatus();
  AKIN_RETURN_IF_ERROR(database.Run(
      "DELETE FROM descriptors WHERE key >= ?1 << 40 AND key < (?1 + 1) << 40", {*id}));
  return database.Run("DELETE FROM models WHERE id = ?", {*id});
}

absl::Status BeginEdition(Database& database) {
  return database.RunScript("DELETE FROM reindexed; UPDATE edition SET number = number + 1");
}

}  // namespace

absl::Status Catalogue::CopyTo(const std::filesystem::path& file, IsCancelled is_cancelled) const {
  AKIN_ASSIGN_OR_RETURN(const std::unique_ptr<Database> database, Database::Open(path_));
  database->CancelWhen(std::move(is_cancelled));
  return database->Run("VACUUM INTO ?", {std::filesystem::absolute(file).string()});
}

absl::Status Catalogue::Become(Catalogue& backup) {
  const std::scoped_lock lock(writer_mutex_, backup.writer_mutex_);
  Database& other = *backup.writer_;
  AKIN_ASSIGN_OR_RETURN(
      const auto code,
      other.QueryInt("SELECT 1 FROM sqlite_schema WHERE type IN ('trigger', 'view')"));
  if (code) return InvalidArgument("the backup has triggers or views, which akin never makes");
  const CatalogueReader own(*writer_);
  AKIN_ASSIGN_OR_RETURN(const int64_t edition, own.Edition());
  AKIN_RETURN_IF_ERROR(other.Run("UPDATE edition SET number = ?", {edition + 1}));
  AKIN_ASSIGN_OR_RETURN(const TrackId highest_id, CatalogueReader(other).HighestId());
  AKIN_RETURN_IF_ERROR(other.Run("DELETE FROM sqlite_sequence"));
  // Damage here must not stand in the way of its own repair.
  AKIN_RETURN_IF_ERROR(other.Run("INSERT INTO sqlite_sequence VALUES ('tracks', ?)",
                                 {std::max(highest_id, own.HighestId().value_or(0))}));
  return writer_->Become(other);
}

absl::Status Catalogue::SetNextModels(const ModelFiles& models) {
  const auto work = [&](Database& database, TrackChanges& /*changes*/) -> absl::Status {
    for (const Role role : kRoles) {
      AKIN_RETURN_IF_ERROR(DropModel(database, StoredRole(role, Stage::kNext)));
    }
    for (const auto& [role, bytes] : models) {
      AKIN_RETURN_IF_ERROR(database.Run("INSERT INTO models (role, file) VALUES (?, ?)",
                                        {StoredRole(role, Stage::kNext), Blob{bytes}}));
    }
    return BeginEdition(database);
  };
  return Write(work).status();
}

absl::Status Catalogue::SwitchToNextModels() {
  const auto work = [](Database& database, TrackChanges& /*changes*/) -> absl::Status {
    AKIN_ASSIGN_OR_RETURN(const ModelFiles next, CatalogueReader(database).Models(Stage::kNext));
    for (const auto& [role, bytes] : next) {
      AKIN_RETURN_IF_ERROR(DropModel(database, RoleName(role)));
      AKIN_RETURN_IF_ERROR(database.Run("UPDATE models SET role = ? WHERE role = ?",
                                        {RoleName(role), StoredRole(role, Stage::kNext)}));
    }
    if (next.contains(Role::kBottleneck)) {
      AKIN_RETURN_IF_ERROR(database.Run(R"sql(
          UPDATE tracks SET (predicted_genre, prediction) = (
              SELECT coalesce(max(predicted_genre), ''), coalesce(max(prediction), x'')
              FROM reindexed WHERE track_id = tracks.id))sql"));
    }
    AKIN_RETURN_IF_ERROR(database.Run(R"sql(
        UPDATE sources SET stamp = '' WHERE id IN (
            SELECT source_id FROM tracks WHERE id NOT IN (SELECT track_id FROM reindexed)))sql"));
    return BeginEdition(database);
  };
  return Write(work).status();
}

}  // namespace akin
