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

 private:
  bool Allows(const std::filesystem::path& real) const;

  std::vector<std::string> prefixes_;  // Canonical, and ending in a slash.
};

// A name for the very file that `file` has open, whatever has happened to its path since.
std::filesystem::path PathOfOpenFile(const UniqueFd& file);

}  // namespace akin
