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
  std::filesystem::path path;  // Canonical. Only ReadFileTable sets it.
  // By heading, for each column that was asked for. ReadFileTable adds those that the table lacks.
  std::map<std::string, std::string> cells;
};

struct FileColumns {
  // Folded.
  std::vector<std::string> headings;
  // Whether the header must have one of them.
  bool needs_one = false;
  // Those that say what a row is about. The header must have one.
  std::vector<std::string> keys = {"path"};
  // If it is not empty, the columns whose headings start so are wanted too.
  std::string prefix = {};
  // Is told the heading of each column that is not wanted.
  std::function<void(const std::string&)> note_other = {};
  // If it is set, a row's failure goes to it, and the other rows are still read.
  std::function<void(const absl::Status&)> note_bad_row = {};
};

// Reads a table in UTF-8, or any form of Unicode with a byte order mark. Commas, semicolons, tabs
// or bars may separate; the order and case of columns, other columns, rows above the header, blank
// rows and stray spaces do not matter. A failure, also one that `visit` returns, names the row and
// the cause; a table without rows is one.
absl::Status ReadTable(const std::filesystem::path& path, const FileColumns& columns,
                       const std::function<absl::Status(FileRow)>& visit);

// The canonical path of a file that a list in `folder` names, also with Windows' slashes or with
// accents composed otherwise. NOT_FOUND if there is none.
absl::StatusOr<std::filesystem::path> LocateListedFile(const std::filesystem::path& folder,
                                                       const std::string& name);

// ReadTable, where each row's `path` must name a file.
absl::Status ReadFileTable(const std::filesystem::path& path, const FileColumns& columns,
                           const std::function<absl::Status(FileRow)>& visit);

}  // namespace akin
