#include "client/collection/tag_table.h"

#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "client/collection/lookup.h"
#include "common/attribute_fields.h"
#include "common/file_table.h"
#include "common/text.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxReplacementsTold = 20;

std::optional<double> NumberIn(const std::string& cell) {
  double number = 0;
  if (!absl::SimpleAtod(absl::StrReplaceAll(cell, {{",", "."}}), &number) ||
      !(std::abs(number) < 1e15))
    return std::nullopt;
  return number;
}

absl::StatusOr<TagRow> ParseTagRow(const fs::path& folder, FileRow text) {
  TagRow row;
  row.number = text.number;
  for (const Attribute& tag : kAttributes) {
    const auto cell = text.cells.find(tag.name);
    if (&tag == &kDuration || cell == text.cells.end()) continue;
    absl::StatusOr<Value> value = Value::Parse(tag, cell->second);
    if (tag.source == Attribute::kTag) AKIN_RETURN_IF_ERROR(value.status());
    if (value.ok()) row.cells.emplace_back(&tag, *std::move(value));
  }
  for (const auto& [heading, cell] : text.cells) {
    if (!heading.starts_with(kLabelHeading)) continue;
    const std::string name = CleanText(heading.substr(sizeof kLabelHeading - 1), heading.size());
    AKIN_RETURN_IF_ERROR(SetLabelChange(name, cell, row.labels));
  }
  row.id = static_cast<int64_t>(NumberIn(text.cells["id"]).value_or(0));
  row.uri = text.cells["uri"];
  row.path_cell = text.cells["path"];
  row.start_seconds = NumberIn(text.cells["start_seconds"]);
  const absl::StatusOr<fs::path> path = LocateListedFile(folder, row.path_cell);
  if (row.id <= 0 && row.uri.empty()) AKIN_RETURN_IF_ERROR(path.status());
  row.path = path.value_or(PathOfUri(row.uri).value_or(""));
  return row;
}

// The id of a table from elsewhere may be anything.
bool IsAbout(const TagRow& row, const v1::Track& track) {
  if (row.start_seconds && track.cut_number() > 0 &&
      CutStartingAt({track}, *row.start_seconds) == nullptr)
    return false;
  if (!row.uri.empty()) return row.uri == track.uri();
  const std::string name = DisplayName(track.uri());
  return row.path_cell.empty() || row.path == name || row.path_cell == Printable(name);
}

// An export shows control characters as U+FFFD, and a spreadsheet saves "007" as 7 and "True" as
// TRUE.
bool IsUnchanged(const Value& cell, const Value& shown) {
  const std::string text = cell.ToString();
  const std::string before = CleanText(Printable(shown.ToString()), 3 * kMaxTagBytes);
  return text == before || (NumberIn(text) && NumberIn(text) == NumberIn(before)) ||
         ((text == "TRUE" || text == "FALSE") && FoldName(text) == FoldName(before));
}

// An export shows a stand-in, such as the predicted tempo, in the cell of a tag that the track
// lacks. That must not become a tag, even if the stand-in has changed since, and there is none to
// clear.
bool IsOnlyStandIn(const TagRow& row, const Attribute& tag, const Value& value,
                   const v1::Track& track) {
  const Attribute* stand_in = tag.stand_in();
  if (stand_in == nullptr || FieldOf(track, tag).ToString() != FieldOf(track, *stand_in).ToString())
    return false;
  return !value.is_known() || std::ranges::any_of(row.cells, [&](const auto& cell) {
    return cell.first == stand_in && IsUnchanged(value, cell.second);
  });
}

struct Changes {
  // The edits of each track, with the row of each.
  std::map<int64_t, std::map<const Attribute*, std::pair<Value, size_t>>> edits;
  // Likewise, by the label's name.
  std::map<int64_t, std::map<std::string, std::pair<std::string, size_t>>> labels;
  std::vector<std::string> replacements;
  // Names of columns that are no tags, and differ from the library.
  std::set<std::string> unusable;
};

absl::Status Disagreement(const TagRow& row, size_t first_row) {
  return InvalidArgument("row ", row.number, ": labels the file of row ", first_row,
                         " again, differently");
}

// A label is text, and "1,500" may mean either of two numbers, or none.
void RemarkOnUnreadNumbers(std::span<const TagRow> rows) {
  std::set<std::string> told;
  for (const TagRow& row : rows) {
    for (const auto& [name, value] : row.labels) {
      const std::string digits = absl::StrReplaceAll(
          value, {{",", ""}, {".", ""}, {" ", ""}, {"\u00A0", ""}, {"\u202F", ""}});
      double number = 0;
      if (absl::SimpleAtod(value, &number) || !NumberIn(digits) || !told.insert(name).second)
        continue;
      Remark(absl::StrCat("row ", row.number, ": ", name, " \"", value,
                          "\" stays text, which no range matches; write a number like 1234.5"));
    }
  }
}

absl::Status AddLabelChanges(const TagRow& row, const v1::Track& track, EmptyLabels empty_labels,
                             Changes& changes) {
  const bool is_export = row.id == track.id();
  for (const auto& [name, value] : row.labels) {
    const std::string shown = track.labels().contains(name) ? track.labels().at(name) : "";
    if (value == shown || (is_export && IsUnchanged(Value::OfName(value), Value::OfName(shown))) ||
        (value.empty() && !is_export && empty_labels == EmptyLabels::kAsTags))
      continue;
    const auto& [first, first_row] =
        changes.labels[track.id()].try_emplace(name, value, row.number).first->second;
    if (first != value) return Disagreement(row, first_row);
    // SendChanges goes by these.
    changes.edits.try_emplace(track.id());
  }
  return absl::OkStatus();
}

absl::Status AddChanges(const TagRow& row, const v1::Track& track, Changes& changes) {
  for (const auto& [tag, value] : row.cells) {
    const Value shown = FieldOf(track, *tag);
    if ((!value.is_known() && row.id != track.id()) || IsUnchanged(value, shown) ||
        IsOnlyStandIn(row, *tag, value, track))
      continue;
    if (tag->source != Attribute::kTag) {
      changes.unusable.insert(tag->name);
      continue;
    }
    if (shown.is_known() && changes.replacements.size() < kMaxReplacementsTold) {
      changes.replacements.push_back(absl::StrCat("track ", track.id(), ": ", tag->name, " \"",
                                                  shown.ToString(), "\" becomes \"",
                                                  value.ToString(), "\""));
    }
    const auto& [first, first_row] =
        changes.edits[track.id()].try_emplace(tag, value, row.number).first->second;
    if (FoldName(first.ToString()) != FoldName(value.ToString()))
      return Disagreement(row, first_row);
  }
  return absl::OkStatus();
}

absl::Status SendChanges(const Client& client, const Changes& changes) {
  std::vector<v1::EditTagsRequest::Edit> edits;
  for (const auto& [id, values] : changes.edits) {
    TagEdits tags;
    for (const auto& [tag, value] : values) tags[*tag] = value.first;
    edits.emplace_back().set_track_id(id);
    SetEdits(tags, *edits.back().mutable_tags());
    if (!changes.labels.contains(id)) continue;
    for (const auto& [name, value] : changes.labels.at(id))
      (*edits.back().mutable_labels())[name] = value.first;
  }
  return SendEdits(client, edits);
}

}  // namespace

absl::Status SendEdits(const Client& client, std::span<const v1::EditTagsRequest::Edit> edits) {
  return InBatches(edits, [&](std::span<const v1::EditTagsRequest::Edit> batch) {
    v1::EditTagsRequest request;
    request.mutable_edits()->Assign(batch.begin(), batch.end());
    return client.server.Call(request).status();
  });
}

absl::StatusOr<std::vector<TagRow>> ReadTagTable(const fs::path& file) {
  FileColumns columns{{"start_seconds", "split"}, true, {"path", "id", "uri"}, kLabelHeading};
  for (const Attribute& attribute : kAttributes) columns.headings.emplace_back(attribute.name);
  std::vector<TagRow> rows;
  AKIN_RETURN_IF_ERROR(ReadTable(file, columns, [&](FileRow text) -> absl::Status {
    AKIN_ASSIGN_OR_RETURN(rows.emplace_back(), ParseTagRow(file.parent_path(), std::move(text)));
    return absl::OkStatus();
  }));
  RemarkOnUnreadNumbers(rows);
  return rows;
}

absl::StatusOr<std::vector<TagRow>> ReadManifest(
    const fs::path& file, const std::function<void(const absl::Status&)>& report) {
  const auto note_other = [&](const std::string& heading) {
    Remark(absl::StrCat(file.string(), ": the column ", heading, " is not used; as ", kLabelHeading,
                        heading, " it would be a label"));
  };
  FileColumns columns{{"uri"}, false, {"path"}, kLabelHeading, note_other, report};
  for (const Attribute& attribute : kAttributes) {
    if (attribute.source == Attribute::kTag) columns.headings.emplace_back(attribute.name);
  }
  std::vector<TagRow> rows;
  AKIN_RETURN_IF_ERROR(ReadTable(file, columns, [&](FileRow text) -> absl::Status {
    AKIN_ASSIGN_OR_RETURN(TagRow row, ParseTagRow(file.parent_path(), std::move(text)));
    AKIN_ASSIGN_OR_RETURN(row.path, LocateListedFile(file.parent_path(), row.path_cell));
    rows.push_back(std::move(row));
    return absl::OkStatus();
  }));
  RemarkOnUnreadNumbers(rows);
  return rows;
}

absl::StatusOr<TableEdits> ApplyTagTable(const Client& client, std::span<const TagRow> rows,
                                         EmptyLabels empty_labels) {
  std::vector<int64_t> ids;
  for (const TagRow& row : rows) {
    if (row.id > 0) ids.push_back(row.id);
  }
  AKIN_ASSIGN_OR_RETURN(const auto by_id, TracksWithIds(client, ids));
  const auto has_own_id = [&](const TagRow& row) {
    return by_id.contains(row.id) && IsAbout(row, by_id.at(row.id));
  };
  std::vector<std::string> uris;
  for (const TagRow& row : rows) {
    if (!has_own_id(row) && !row.uri.empty()) uris.push_back(row.uri);
  }
  AKIN_ASSIGN_OR_RETURN(const auto by_uri, TracksOfUris(client, uris));
  std::vector<fs::path> files;
  for (const TagRow& row : rows) {
    if (!has_own_id(row) && !by_uri.contains(row.uri) && !row.path.empty())
      files.push_back(row.path);
  }
  AKIN_ASSIGN_OR_RETURN(auto by_file, TracksOfFiles(client, files));

  TableEdits totals;
  Changes changes;
  for (const TagRow& row : rows) {
    const std::vector<v1::Track>& of_file =
        by_uri.contains(row.uri) ? by_uri.at(row.uri) : by_file[row.path];
    std::span<const v1::Track> tracks = of_file;
    if (has_own_id(row)) {
      tracks = {&by_id.at(row.id), 1};
    } else if (row.start_seconds && !tracks.empty() && tracks.front().cut_number() > 0) {
      const v1::Track* cut = CutStartingAt(of_file, *row.start_seconds);
      tracks = {cut, cut == nullptr ? 0U : 1U};
    }
    for (const v1::Track& track : tracks) {
      AKIN_RETURN_IF_ERROR(AddChanges(row, track, changes));
      AKIN_RETURN_IF_ERROR(AddLabelChanges(row, track, empty_labels, changes));
    }
    if (!tracks.empty()) continue;
    ++totals.unmatched_rows;
    Remark(absl::StrCat("akin: ",
                        !row.path.empty()  ? row.path.string()
                        : !row.uri.empty() ? row.uri
                                           : absl::StrCat("row ", row.number, ", id ", row.id),
                        ": labelled, but not in the library"));
  }
  AKIN_RETURN_IF_ERROR(SendChanges(client, changes));
  for (const std::string& column : changes.unusable)
    Remark(column + " is what akin hears, and no tag; its cells change nothing");
  totals.changed_tracks = std::ssize(changes.edits);
  totals.replacements = std::move(changes.replacements);
  return totals;
}

}  // namespace akin
