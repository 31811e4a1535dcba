#pragma once

#include "storage/catalogue.h"

namespace akin {

// Opens a library in one SQLite file, and brings an older one up to date. It creates the file,
// private to its owner, if it is missing; only then is `first_models` called. FAILED_PRECONDITION
// when another process has it open, and for a new one on a network file system.
absl::StatusOr<std::unique_ptr<Catalogue>> OpenSqliteCatalogue(
    const std::filesystem::path& path,
    const std::function<absl::StatusOr<ModelFiles>()>& first_models);

}  // namespace akin
