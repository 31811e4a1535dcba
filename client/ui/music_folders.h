#pragma once

#include <filesystem>
#include <vector>

#include "common/files.h"

namespace akin {

// The only places from which the page may hear anything. Immutable, so thread-safe.
class MusicFolders {
 public:
  static absl::StatusOr<MusicFolders> Create(const std::vector<std::filesystem::path>& folders);

  // The file of a track's URI. Whoever may add tracks chooses those, so this is PERMISSION_DENIED
  // unless the file, after resolving links, is in one of the folders and is named like audio.
  absl::StatusOr<UniqueFd> Open(const std::string& uri) const;

  struct Cover {
    UniqueFd file;
    std::filesystem::path name;
  };
  // The picture in that file's folder that is most likely its cover, on the same terms.
  absl::StatusOr<Cover> OpenCover(const std::string& uri) const;

 private:
  using IsNamedRightly = bool (*)(const std::filesystem::path&);

  absl::StatusOr<UniqueFd> OpenAllowed(const std::filesystem::path& path,
                                       IsNamedRightly is_named_rightly) const;

  std::vector<std::string> prefixes_;  // Canonical, and ending in a slash.
};

}  // namespace akin
