#pragma once

#include <filesystem>
#include <vector>

#include "client/rpc/client.h"

namespace akin {

// A row of a table of tags: of labels, or an export that the user has edited.
struct TagRow {
  // From 1, as a spreadsheet counts.
  size_t number = 0;
  // Each may be absent, as 0 or empty.
  int64_t id = 0;
  std::string uri;
  std::string path_cell;
  // Canonical, if that file exists.
  std::filesystem::path path;
  std::optional<double> start_seconds;
  // For each attribute that has a column. An empty cell is unknown.
  std::vector<std::pair<const Attribute*, Value>> cells;
};

// See ReadTable. Without an id or a URI, a row's file must exist.
absl::StatusOr<std::vector<TagRow>> ReadTagTable(const std::filesystem::path& file);

struct TableEdits {
  int64_t changed_tracks = 0;
  // A line for each of the first tags that had another value, since spreadsheets change some
  // unasked.
  std::vector<std::string> replacements;
  // Each has been named.
  int64_t unmatched_rows = 0;
};

// Makes edits of the cells that differ from what the library shows. An empty cell clears its tag
// only in a row that has its track's id, as an export's do. Two rows that change one tag
// differently fail before anything is changed.
absl::StatusOr<TableEdits> ApplyTagTable(const Client& client, const std::vector<TagRow>& rows);

}  // namespace akin
