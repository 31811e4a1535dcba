#pragma once

#include "models/analysis/model_files.h"
#include "storage/sqlite/sqlite.h"

namespace akin {

// Fills an empty database with the tables and the models that `first_models` gives, in one
// transaction, or brings an older one up to date. A file of another program or of a newer release
// is refused untouched.
absl::Status PrepareSchema(Database& database,
                           const std::function<absl::StatusOr<ModelFiles>()>& first_models);

// Gives the rows that an older schema left their checksums, in steps that an interruption does not
// undo. What is too damaged to read is left without, and so counts as damaged.
absl::Status AddChecksums(Database& database);

}  // namespace akin
