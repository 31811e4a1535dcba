#pragma once

#include <filesystem>
#include <set>
#include <vector>

#include "client/rpc/client.h"

namespace akin {

// Whether nothing is at the path of a file:// URI any more, as opposed to its being unreadable.
bool IsGone(const std::string& uri);

struct PruneOptions {
  bool dry_run = false;
  // Names of files that could not be sent. One may be a moved file, so its namesakes stay.
  std::set<std::filesystem::path> spared_names;
};

// Removes this machine's tracks whose files are gone from under the folders among `paths`, names
// them, and returns how many. A folder that holds no music, and an empty one on the way to a file,
// may be a drive that is not mounted: their tracks stay, with a remark.
absl::StatusOr<int64_t> Prune(const Client& client, const std::vector<std::filesystem::path>& paths,
                              const PruneOptions& options);

}  // namespace akin
