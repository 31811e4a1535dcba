#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "client/rpc/client.h"
#include "common/track_labels.h"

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
  // Likewise for each label.
  TrackLabels labels;
};

// See ReadTable. Without an id or a URI, a row's file must exist.
absl::StatusOr<std::vector<TagRow>> ReadTagTable(const std::filesystem::path& file);

// The same for files to add, each of which must exist, and may have a URI of the user's own. A row
// with a fault goes to `report` and is left out.
absl::StatusOr<std::vector<TagRow>> ReadManifest(
    const std::filesystem::path& file, const std::function<void(const absl::Status&)>& report);

// In several calls, if they are many.
absl::Status SendEdits(const Client& client, std::span<const v1::EditTagsRequest::Edit> edits);

// Whether an empty cell removes a label in any row, or only where it would clear a tag.
enum class EmptyLabels { kAsTags, kRemove };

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
absl::StatusOr<TableEdits> ApplyTagTable(const Client& client, std::span<const TagRow> rows,
                                         EmptyLabels empty_labels = EmptyLabels::kAsTags);

}  // namespace akin
