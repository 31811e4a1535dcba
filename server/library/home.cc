#include "server/library/home.h"

#include <fcntl.h>
#include <sys/file.h>

#include "absl/strings/match.h"
#include "models/format/model_file.h"
#include "storage/postgres/address.h"
#include "storage/postgres/postgres_catalogue.h"
#include "storage/sqlite/sqlite_catalogue.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

absl::Status EmptyScratchFolder(const fs::path& folder) {
  AKIN_RETURN_IF_ERROR(CreateFolders(folder));
  std::error_code error;
  fs::permissions(folder, fs::perms::owner_all, error);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (entry.path().filename().native().starts_with(".akin-")) fs::remove(entry, error);
  }
  return absl::OkStatus();
}

// A mistyped one must not become an empty library with a password in its name.
bool LooksLikeAnAddress(const std::string& text) {
  return text.starts_with("postgresql:") || text.starts_with("postgres:") ||
         text.find(':') < text.rfind('@') + 1 ||
         std::ranges::any_of(
             std::array{"://", "postgresql//", "postgres//", "host=", "dbname=", "password="},
             [&](const char* part) { return absl::StrContains(text, part); });
}

// Takes the first numbered place that no running server has, and gives the start of its names.
absl::StatusOr<fs::path> TakePlaceIn(const fs::path& cache, Home& home) {
  AKIN_RETURN_IF_ERROR(CreateFolders(cache));
  for (int number = 1;; ++number) {
    const fs::path place = cache / absl::StrCat(Digest(home.name), "-", number);
    home.lock = UniqueFd(
        open((place.string() + ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, kPrivateMode));
    if (home.lock.get() >= 0 && flock(home.lock.get(), LOCK_EX | LOCK_NB) == 0) return place;
    if (errno != EWOULDBLOCK) return ErrnoStatus("cannot use the --cache folder " + cache.string());
  }
}

}  // namespace

absl::StatusOr<Home> Home::Open(const std::string& database, const fs::path& cache,
                                const std::function<absl::StatusOr<ModelFiles>()>& first_models) {
  Home home{database};
  const bool is_file = !IsPostgresUri(database);
  if (!is_file) {
    AKIN_ASSIGN_OR_RETURN(home.name, DescribePostgresUri(database));
  } else if (std::error_code error; !fs::exists(database, error) && LooksLikeAnAddress(database)) {
    return InvalidArgument("--db must be a file, or a URI that starts with postgresql://");
  }
  const auto open = [&]() -> absl::Status {
    AKIN_ASSIGN_OR_RETURN(home.catalogue, is_file ? OpenSqliteCatalogue(database, first_models)
                                                  : OpenPostgresCatalogue(database, first_models));
    AKIN_ASSIGN_OR_RETURN(const fs::path stem,
                          is_file ? RealPath(database) : TakePlaceIn(cache, home));
    home.index_folder = stem.string() + "-index";
    home.scratch_folder = stem.string() + "-scratch";
    return EmptyScratchFolder(home.scratch_folder);
  };
  AKIN_RETURN_IF_ERROR(WithContext(open(), home.name));
  return home;
}

}  // namespace akin
