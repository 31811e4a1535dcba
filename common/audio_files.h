#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "common/status.h"

namespace akin {

// Whether a file found in a folder is worth decoding, by its extension in any case. The `._*`
// files that macOS leaves beside music are not.
bool HasAudioName(const std::filesystem::path& path);

// Whether the user has excluded a path by its own name, or by where it is.
using IsExcluded = std::function<bool(const std::filesystem::path&)>;

// Whether a walk from `root` passes over the file at `path`, which is under it. A walk leaves out
// what is excluded, folders that hold a `.nomedia`, and the trash, version and thumbnail folders of
// desktops, NAS boxes and sync tools.
bool IsPassedOver(const std::filesystem::path& path, const std::filesystem::path& root,
                  const IsExcluded& is_excluded);

// What WalkFolders reports. Every path is canonical.
struct FolderVisitor {
  // The regular files of one folder, sorted by name, with links resolved. A file that was named
  // directly comes alone, with `named` set. Returning false ends the walk.
  std::function<bool(const std::vector<std::filesystem::path>& files, bool named)> on_files;
  // A named path that is missing, or a folder that cannot be read.
  std::function<void(const std::filesystem::path& path, const absl::Status& cause)> on_failure;
  IsExcluded is_excluded = [](const std::filesystem::path& /*path*/) { return false; };
};

// Walks files and folders depth first. Links are followed, each folder is entered once, and
// dangling links are passed over. Memory grows with the largest folder and the number of links,
// not with the tree.
void WalkFolders(const std::vector<std::filesystem::path>& roots, const FolderVisitor& visitor);

// The named files and the audio files under the named folders, each once, in walking order.
// Fails if a named path is missing; a folder below it that cannot be read goes to `on_failure`.
absl::StatusOr<std::vector<std::filesystem::path>> FindAudioFiles(
    const std::vector<std::filesystem::path>& roots,
    const std::function<void(const std::filesystem::path&, const absl::Status&)>& on_failure);

}  // namespace akin
