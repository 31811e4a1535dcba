#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "common/labels.h"

namespace akin {

// Whether it is new. Fails if another source has labelled its file differently, as with another
// split.
absl::StatusOr<bool> AddLabel(const Label& label, std::map<std::filesystem::path, Label>& labels);

// The files of some folders, audio files and labels tables, each once, in an order that depends on
// the seed. Those of a table have its tags, split and `columns`.
absl::StatusOr<std::vector<Label>> ListFiles(const std::vector<std::filesystem::path>& sources,
                                             const std::vector<std::string>& columns,
                                             uint64_t seed);

// The rows of some labels tables, and the files of some folders of genre folders.
absl::StatusOr<std::vector<Label>> ReadGenreLabels(
    const std::vector<std::filesystem::path>& sources);

// In such a table, a row without a split repeats another, by convention.
bool HasSplits(const std::vector<Label>& labels);
// Those, and the rows that are marked `test`.
inline bool IsLeftOut(const Label& label, bool has_splits) {
  return label.split == Split::kTest || (has_splits && label.split == Split::kNone);
}
void RemarkOnRowsLeftOut(size_t count);

std::vector<std::filesystem::path> PathsOf(const std::vector<Label>& files);

// The folded names in a cell that has several, parted by semicolons. Sorted, and each once.
std::vector<std::string> NamesIn(const std::string& cell);

}  // namespace akin
