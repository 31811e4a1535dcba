#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <vector>

#include "common/cue_sheet.h"

namespace akin {

// A file that a cue sheet beside it divides into tracks.
struct Album {
  std::filesystem::path sheet;
  std::vector<Cut> cuts;
  // Why the sheet cannot be used. Adding the file whole instead would drop the tracks that it has.
  absl::Status fault;
};

bool IsCueSheetName(const std::filesystem::path& path);

// The albums among the files of one folder, by audio file. A sheet may give the name in another
// case, with another extension or a foreign path; failing that, a sheet of one file goes with the
// audio that has its own name.
std::map<std::filesystem::path, Album> FindAlbums(std::span<const std::filesystem::path> files);

}  // namespace akin
