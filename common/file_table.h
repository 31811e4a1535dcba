#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "common/status.h"

namespace akin {

struct FileRow {
  // From 1, as a spreadsheet counts.
  size_t number = 0;
  std::filesystem::path path;  // Canonical.
  // By heading, for each column that was asked for. Empty if the table lacks it.
  std::map<std::string, std::string> cells;
};

struct FileColumns {
  // Those beside `path`, folded.
  std::vector<std::string> headings;
  // Whether the header must have one of them.
  bool needs_one = false;
};

// Reads a UTF-8 table with a `path` column, relative to the file. Commas, semicolons, tabs or bars
// may separate; the order and case of columns, other columns, rows above the header, blank rows and
// stray spaces do not matter. A failure, also one that `visit` returns, names the row and the
// cause; a missing audio file is one, and so is a table without rows.
absl::Status ReadFileTable(const std::filesystem::path& path, const FileColumns& columns,
                           const std::function<absl::Status(FileRow)>& visit);

}  // namespace akin
