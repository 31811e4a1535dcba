#include "client/collection/presence.h"

#include <sys/stat.h>

#include <set>

#include "common/audio_files.h"
#include "common/files.h"
#include "common/progress_bar.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

// Why there is no file to read at a URI, as an `errno`; 0 if there is one, or it is not a file's.
int ObstacleAt(const std::string& uri) {
  const std::optional<fs::path> path = PathOfUri(uri);
  struct stat about {};
  if (!path) return 0;
  if (stat(path->c_str(), &about) != 0) return errno;
  return S_ISREG(about.st_mode) ? 0 : ENOENT;
}

// Also through links whose target is gone, as an unplugged drive is.
fs::path Followed(const fs::path& path) {
  constexpr int kMaxLinks = 40;
  fs::path real = RealPath(path);
  for (int links = 0; links < kMaxLinks; ++links) {
    fs::path link = real;
    std::error_code error;
    while (link.has_relative_path() && !fs::is_symlink(link, error)) link = link.parent_path();
    if (!link.has_relative_path()) break;
    real = RealPath(link.parent_path() / fs::read_symlink(link, error) /
                    real.lexically_relative(link));
  }
  return real;
}

// Without those that lie under another. A path that is gone may have been a folder.
std::set<fs::path> Folders(const std::vector<fs::path>& paths) {
  std::set<fs::path> folders;
  for (const fs::path& path : paths) {
    if (std::error_code error; !path.empty() && !fs::is_regular_file(path, error))
      folders.insert(Followed(path));
  }
  folders.erase("");
  // Paths sort by their parts, so those under a folder follow it.
  std::string covered = "\n";
  std::erase_if(folders, [&](const fs::path& folder) {
    if (folder.native().starts_with(covered)) return true;
    covered = folder / "";
    return false;
  });
  return folders;
}

// Marks the files under a prefix that `is_due` chooses, a page at a time.
absl::Status MarkWhere(const Client& client, const std::string& uri_prefix,
                       v1::MarkSourcesRequest::Mark mark,
                       const std::function<bool(const v1::SourceState&)>& is_due) {
  v1::ListSourcesRequest listing;
  listing.set_origin(client.origin);
  listing.set_uri_prefix(uri_prefix);
  return client.server.ForEachPage(listing, [&](const v1::ListSourcesResponse& page) {
    std::vector<Sighting> due;
    for (const v1::SourceState& source : page.sources()) {
      if (is_due(source)) due.push_back({source.uri(), source.stamp()});
    }
    return Mark(client, mark, due).status();
  });
}

}  // namespace

bool IsGone(const std::string& uri) {
  const int obstacle = ObstacleAt(uri);
  return obstacle == ENOENT || obstacle == ENOTDIR;
}

absl::StatusOr<int64_t> Mark(const Client& client, v1::MarkSourcesRequest::Mark mark,
                             const std::vector<Sighting>& files) {
  int64_t count = 0;
  AKIN_RETURN_IF_ERROR(InBatches(files, [&](std::span<const Sighting> batch) -> absl::Status {
    v1::MarkSourcesRequest request;
    request.set_origin(client.origin);
    request.set_mark(mark);
    for (const Sighting& file : batch) {
      v1::CheckSourcesRequest::File& entry = *request.add_files();
      entry.set_uri(file.uri);
      entry.set_stamp(file.stamp);
      entry.set_content(file.content);
      entry.set_failure(file.failure);
    }
    AKIN_ASSIGN_OR_RETURN(const v1::MarkSourcesResponse response, client.server.Call(request));
    count += response.track_count();
    return absl::OkStatus();
  }));
  return count;
}

absl::StatusOr<int64_t> SettleTouched(const Client& client, bool dry_run, bool is_quiet,
                                      ScanResult& scan) {
  ProgressBar progress("comparing", static_cast<int64_t>(scan.touched.size()));
  if (is_quiet) progress.Hide();
  int64_t returned = 0;
  // In batches, so that an interrupted scan of a large drive goes on where it was.
  AKIN_RETURN_IF_ERROR(
      InBatches(scan.touched, [&](std::span<const ScannedFile> batch) -> absl::Status {
        std::vector<Sighting> unchanged;
        for (const ScannedFile& file : batch) {
          const absl::StatusOr<FileState> state = StateOf(file);
          if (state.ok() && ContentOf(file).value_or("") == file.known_content) {
            unchanged.push_back({FileUri(file.path), state->stamp, false, file.known_content});
          } else {
            scan.to_upload.push_back(file);
          }
          progress.Advance();
        }
        scan.unchanged_count += std::ssize(unchanged);
        if (dry_run) return absl::OkStatus();
        AKIN_ASSIGN_OR_RETURN(const int64_t count,
                              Mark(client, v1::MarkSourcesRequest::RETURNED, unchanged));
        returned += count;
        return absl::OkStatus();
      }));
  scan.touched.clear();
  return returned;
}

absl::Status MarkAway(const Client& client, const std::vector<fs::path>& paths,
                      const std::vector<ScannedFile>& to_upload) {
  if (to_upload.empty()) return absl::OkStatus();
  const std::set<fs::path> folders = Folders(paths);
  std::set<std::string> prefixes;
  for (const fs::path& folder : folders) prefixes.insert(FileUri(folder / ""));
  for (const ScannedFile& file : to_upload) {
    const auto above = folders.upper_bound(file.path);
    if (above == folders.begin() ||
        !file.path.native().starts_with((*std::prev(above) / "").native()))
      prefixes.insert(FileUri(fs::path(file.path).replace_extension()) + ".");
  }
  for (const std::string& prefix : prefixes) {
    AKIN_RETURN_IF_ERROR(
        MarkWhere(client, prefix, v1::MarkSourcesRequest::AWAY, [](const v1::SourceState& source) {
          return !source.is_away() && source.track_count() > 0 && IsGone(source.uri());
        }));
  }
  return absl::OkStatus();
}

absl::StatusOr<int64_t> Prune(const Client& client, const std::vector<fs::path>& paths,
                              const ScanRules& rules, bool dry_run,
                              const std::function<void(const std::string&)>& tell) {
  int64_t count = 0;
  for (const fs::path& folder : Folders(paths)) {
    const std::string itself = FileUri(folder);
    const std::string under = FileUri(folder / "");
    // Sources come in order, so those of a folder follow one another.
    std::pair<fs::path, bool> last_parent;
    const auto is_passed_over = [&](const fs::path& file) {
      const IsExcluded is_excluded = [&](const fs::path& path) { return rules.Excludes(path); };
      if (file.parent_path() != last_parent.first)
        last_parent = {file.parent_path(), IsPassedOver(file.parent_path(), folder, is_excluded)};
      return last_parent.second || IsPassedOver(file, file, is_excluded);
    };
    const auto is_due = [&](const v1::SourceState& source) {
      const bool is_marked =
          source.is_away() && source.track_count() == 0 && source.failure().empty();
      if (is_marked || (source.uri() != itself && !source.uri().starts_with(under)) ||
          (ObstacleAt(source.uri()) == 0 && !is_passed_over(DisplayName(source.uri())))) {
        return false;
      }
      count += source.track_count();
      if (source.track_count() > 0) tell(source.uri());
      return !dry_run;
    };
    AKIN_RETURN_IF_ERROR(MarkWhere(client, itself, v1::MarkSourcesRequest::MISSING, is_due));
  }
  return count;
}

}  // namespace akin
