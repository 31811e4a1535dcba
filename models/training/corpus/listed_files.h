#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/labels.h"

namespace akin {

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
void RemarkOnRowsLeftOut(size_t count);

std::vector<std::filesystem::path> PathsOf(const std::vector<Label>& files);

// The folded names in a cell that has several, parted by semicolons. Sorted, and each once.
std::vector<std::string> NamesIn(const std::string& cell);

}  // namespace akin
