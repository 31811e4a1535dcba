#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "common/attributes.h"
#include "common/status.h"

namespace akin {

enum class Split { kNone, kTrain, kValid, kTest };

// To choose no split is to choose every row.
inline bool IsAmong(Split split, Split chosen) { return chosen == Split::kNone || split == chosen; }
inline bool IsHeldOut(Split split) { return split == Split::kValid || split == Split::kTest; }

// One file's row of a labels CSV. A cell that is empty, or has no column, gives an empty value.
struct Label {
  std::filesystem::path path;  // Canonical.
  // Its genre and artist.
  Attributes tags;
  Split split = Split::kNone;
  // From 1, as a spreadsheet counts; 0 when the label comes from a folder's name.
  size_t row = 0;
  // Of the other columns that were asked for, by heading.
  std::map<std::string, std::string> cells;
};

// Whether two labels of one file say the same.
bool Agree(const Label& a, const Label& b);

// A table as ReadFileTable takes it, with `split`, any tag's name or one of `other_columns`, which
// are folded.
absl::StatusOr<std::vector<Label>> ReadLabelsFile(
    const std::filesystem::path& path, const std::vector<std::string>& other_columns = {});

// The audio files of a `genre/file` tree, labelled with their top folder's name.
absl::StatusOr<std::vector<Label>> ReadLabelledFolders(const std::filesystem::path& root);

}  // namespace akin
