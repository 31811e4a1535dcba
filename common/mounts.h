#pragma once

#include <filesystem>
#include <string>

#include "absl/strings/string_view.h"

namespace akin {

// As `mount` names it, such as "ext4" or "fuse.sshfs". For a path that does not exist yet, that of
// its nearest folder that does. Empty if the kernel lists no mount with its device number, as for a
// subvolume of Btrfs.
std::string FileSystemTypeOf(const std::filesystem::path& path);

// Whether file systems of this type keep their files on, or share them with, other machines.
bool IsNetworkType(absl::string_view type);

}  // namespace akin
