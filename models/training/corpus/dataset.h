#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/labels.h"

namespace akin {

struct LabelledFile {
  std::filesystem::path path;
  size_t genre = 0;    // Into Dataset::genres.
  std::string artist;  // Folded. An empty one matches no other.
  Split split = Split::kNone;
  // Its labels file gives splits, but none for this row: by convention, it repeats another.
  bool is_repeat = false;
};

// Files with genres, for training or evaluation.
struct Dataset {
  std::vector<std::string> genres;  // Folded and sorted; at least two.
  std::vector<LabelledFile> files;  // Sorted by path, so that the order of rows does not matter.

  // Each source is a labels CSV or a folder of genre folders.
  static absl::StatusOr<Dataset> Read(const std::vector<std::filesystem::path>& sources);
};

}  // namespace akin
