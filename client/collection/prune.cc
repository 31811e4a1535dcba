#include "client/collection/prune.h"

#include <sys/stat.h>

#include <map>
#include <set>

#include "client/rpc/json.h"
#include "common/audio_files.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

bool HoldsMusic(const fs::path& folder) {
  bool found = false;
  const auto look = [&](const std::vector<fs::path>& files, bool named) {
    found = named || std::ranges::any_of(files, HasAudioName);
    return !found;
  };
  WalkFolders({folder}, {look, [](const fs::path& /*path*/, const absl::Status& /*cause*/) {}});
  return found;
}

// A bare mount point may still hold what file managers and file systems leave everywhere.
bool LooksUnmounted(const fs::path& folder) {
  std::error_code error;
  if (fs::is_regular_file(folder, error)) return false;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with('.') && name != "lost+found") return false;
  }
  return true;
}

// A dangling link counts, since it may lead to a drive.
fs::path NearestExistingFolder(fs::path path) {
  struct stat about {};
  do {
    path = path.parent_path();
  } while (path.has_relative_path() && lstat(path.c_str(), &about) != 0);
  return path;
}

absl::StatusOr<int64_t> PruneFolder(const Client& client, const fs::path& folder,
                                    const PruneOptions& options) {
  const bool holds_music = HoldsMusic(folder);
  std::map<fs::path, int64_t> spared;
  int64_t removed = 0;
  v1::ListSourcesRequest listing;
  listing.set_origin(client.origin);
  listing.set_uri_prefix(FileUri(folder / ""));
  AKIN_RETURN_IF_ERROR(client.server.ForEachPage(listing, [&](const v1::ListSourcesResponse& page) {
    v1::DeleteSourcesRequest removal;
    removal.set_origin(client.origin);
    for (const v1::SourceState& source : page.sources()) {
      if (!IsGone(source.uri()) ||
          options.spared_names.contains(fs::path(DisplayName(source.uri())).filename()))
        continue;
      const fs::path nearest =
          holds_music ? NearestExistingFolder(DisplayName(source.uri())) : folder;
      if (source.track_count() > 0 && (!holds_music || LooksUnmounted(nearest))) {
        spared[nearest] += source.track_count();
        continue;
      }
      removal.add_uris(source.uri());
      removed += source.track_count();
      if (source.track_count() > 0)
        Remark((options.dry_run ? "would remove " : "removing ") + DisplayName(source.uri()));
    }
    return options.dry_run || removal.uris().empty() ? absl::OkStatus()
                                                     : client.server.Call(removal).status();
  }));
  for (const auto& [where, count] : spared) {
    Remark(absl::StrCat(
        "kept ", Counted(count, "track"), " of ", where.string(),
        ", which has no music and may be unmounted; `akin remove FOLDER` removes them"));
  }
  return removed;
}

}  // namespace

bool IsGone(const std::string& uri) {
  const std::optional<fs::path> path = PathOfUri(uri);
  struct stat about {};
  return path && lstat(path->c_str(), &about) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

absl::StatusOr<int64_t> Prune(const Client& client, const std::vector<fs::path>& paths,
                              const PruneOptions& options) {
  std::set<fs::path> folders;
  for (const fs::path& path : paths) {
    std::error_code error;
    if (const fs::path real = fs::canonical(path, error); !error && fs::is_directory(real, error))
      folders.insert(real);
  }
  int64_t removed = 0;
  std::string covered = "\n";
  for (const fs::path& folder : folders) {
    if (folder.native().starts_with(covered)) continue;
    covered = folder / "";
    AKIN_ASSIGN_OR_RETURN(const int64_t count, PruneFolder(client, folder, options));
    removed += count;
  }
  return removed;
}

}  // namespace akin
