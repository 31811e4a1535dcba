#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "akin/v1/akin.pb.h"

namespace akin {

struct M3uOptions {
  // If not empty, paths are written relative to this canonical folder.
  std::filesystem::path relative_to;
  // A path under the first folder that fits is written under its replacement, which may be a URL.
  std::vector<std::pair<std::string, std::string>> prefix_map;
  // Paths alone, without titles, lengths or the bounds of cuts.
  bool plain = false;
};

// An extended M3U playlist in UTF-8. No tag or file name can add a line: a name that a line cannot
// hold is written as an absolute file:// URI. Unless the list is plain, so is one that VLC would
// misread.
std::string ToM3u(const v1::TrackList& list, const M3uOptions& options);

}  // namespace akin
