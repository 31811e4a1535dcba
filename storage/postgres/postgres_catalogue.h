#pragma once

#include "storage/catalogue.h"

namespace akin {

// Opens a library that several servers may share, in the current schema of a PostgreSQL database.
// It makes the tables if they are missing; only then is `first_models` called.
absl::StatusOr<std::unique_ptr<Catalogue>> OpenPostgresCatalogue(
    const std::string& uri, const std::function<absl::StatusOr<ModelFiles>()>& first_models);

}  // namespace akin
