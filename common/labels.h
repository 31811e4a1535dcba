#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/attributes.h"
#include "common/status.h"

namespace akin {

enum class Split { kNone, kTrain, kValid, kTest };

// One file's row of a labels CSV. A cell that is empty, or has no column, gives an empty value.
struct Label {
  std::filesystem::path path;  // Canonical.
  Attributes tags;
  Split split = Split::kNone;
  // From 1, as a spreadsheet counts; 0 when the label comes from a folder's name.
  size_t row = 0;
};

// Reads a UTF-8 table with a `path` column, relative to the file, and `split` or any tag's name.
// Commas, semicolons, tabs or bars may separate; the order
// and case of columns, other columns, rows above the header, blank rows and stray spaces do not
// matter. A failure names the row and the cause; a missing audio file is one.
absl::StatusOr<std::vector<Label>> ReadLabelsFile(const std::filesystem::path& path);

// The audio files of a `genre/file` tree, labelled with their top folder's name.
absl::StatusOr<std::vector<Label>> ReadLabelledFolders(const std::filesystem::path& root);

}  // namespace akin
