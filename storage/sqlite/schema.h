#pragma once

#include "models/analysis/model_files.h"
#include "storage/sqlite/sqlite.h"

namespace akin {

// The models that answer, or those that a reindex is moving to.
enum class Stage { kCurrent, kNext };

// A model's `role` column.
inline std::string StoredRole(Role role, Stage stage) {
  return absl::StrCat(stage == Stage::kNext ? "next " : "", RoleName(role));
}

// Fills an empty database with the tables and the models that `first_models` gives, in one
// transaction, or brings an older one up to date. A file of another program or of a newer release
// is refused untouched.
absl::Status PrepareSchema(Database& database,
                           const std::function<absl::StatusOr<ModelFiles>()>& first_models);

}  // namespace akin
