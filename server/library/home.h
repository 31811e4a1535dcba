#pragma once

#include "common/files.h"
#include "storage/catalogue.h"

namespace akin {

// A library's catalogue, and where this server keeps its own files for it.
struct Home {
  // `database` is a SQLite file, whose folders lie beside it, or a PostgreSQL URI. Those are then
  // in `cache`, which the servers of one machine may share. Failures name the database.
  static absl::StatusOr<Home> Open(const std::string& database, const std::filesystem::path& cache,
                                   const std::function<absl::StatusOr<ModelFiles>()>& first_models);

  // Fit to show: it has no password.
  std::string name;
  std::unique_ptr<Catalogue> catalogue = nullptr;
  std::filesystem::path index_folder = {};
  // It has just been emptied.
  std::filesystem::path scratch_folder = {};
  // Keeps other servers out of those folders.
  UniqueFd lock = UniqueFd();
};

}  // namespace akin
