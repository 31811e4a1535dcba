#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <vector>

#include "common/cue_sheet.h"

namespace akin {

// What a cue sheet says of an audio file beside it.
struct Album {
  std::filesystem::path sheet;
  // One only tags the file. None if the sheet has a fault.
  std::vector<Cut> cuts;
  absl::Status fault;
  bool has_unreadable_text = false;
};

bool IsCueSheetName(const std::filesystem::path& path);

// The albums among the files of one folder, by audio file. A sheet may give the name in another
// case, with another extension or a foreign path; failing that, a sheet of one file goes with the
// audio that has its own name. Of several sheets, a sound and readable one wins, and then one with
// the very name. `encoding`, which may be empty, is that of sheets that are not Unicode.
std::map<std::filesystem::path, Album> FindAlbums(std::span<const std::filesystem::path> files,
                                                  const std::string& encoding);

}  // namespace akin
