#include "common/file_table.h"

#include <csv.h>

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "common/files.h"
#include "common/text.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

using Row = std::vector<std::string>;

constexpr size_t kMaxFileBytes = 256 << 20;
constexpr size_t kHeaderSearchBytes = 64 << 10;
constexpr size_t kMaxCellBytes = 64 << 10;

std::vector<Row> ParseRows(absl::string_view text, char separator) {
  struct State {
    std::vector<Row> rows;
    Row row;
  } state;
  const auto end_cell = [](void* cell, size_t size, void* opaque) {
    static_cast<State*>(opaque)->row.emplace_back(static_cast<const char*>(cell), size);
  };
  const auto end_row = [](int /*terminator*/, void* opaque) {
    auto& self = *static_cast<State*>(opaque);
    self.rows.push_back(std::exchange(self.row, {}));
  };
  csv_parser parser{};
  // Blank lines are reported too, so that row numbers are those of the file.
  csv_init(&parser, CSV_REPALL_NL);
  csv_set_delim(&parser, separator);
  csv_set_space_func(&parser, [](unsigned char c) { return c == ' ' ? 1 : 0; });
  csv_parse(&parser, text.data(), text.size(), end_cell, end_row, &state);
  csv_fini(&parser, end_cell, end_row, &state);
  csv_free(&parser);
  return std::move(state.rows);
}

// Column numbers by heading.
using Columns = std::multimap<std::string, size_t>;

bool HasPrefix(const FileColumns& wanted, const std::string& heading) {
  return !wanted.prefix.empty() && heading.starts_with(wanted.prefix);
}

Columns KnownColumns(const Row& row, const FileColumns& wanted) {
  Columns columns;
  for (size_t c = 0; c < row.size(); ++c) {
    const std::string name = FoldName(row[c]);
    if (std::ranges::count(wanted.keys, name) + std::ranges::count(wanted.headings, name) > 0 ||
        HasPrefix(wanted, name))
      columns.emplace(name, c);
  }
  return columns;
}

std::vector<Row>::const_iterator FindHeader(const std::vector<Row>& rows,
                                            const FileColumns& wanted) {
  return std::ranges::find_if(rows, [&](const Row& row) {
    const Columns columns = KnownColumns(row, wanted);
    const auto is_there = [&](const std::string& heading) { return columns.contains(heading); };
    return std::ranges::any_of(wanted.keys, is_there) &&
           (!wanted.needs_one || std::ranges::any_of(wanted.headings, is_there) ||
            std::ranges::any_of(columns,
                                [&](const auto& each) { return HasPrefix(wanted, each.first); }));
  });
}

absl::Status ReadCells(const Row& row, const Row& header, const Columns& columns,
                       std::map<std::string, std::string>& cells) {
  for (size_t c = 0; c < row.size(); ++c) {
    if (ToValidUtf8(row[c]) != row[c]) return InvalidArgument("not UTF-8; save it as CSV UTF-8");
    if (c >= header.size() && !FoldName(row[c]).empty()) {
      return InvalidArgument("more cells than the header; quote a cell that holds the separator");
    }
  }
  for (const auto& [name, column] : columns) {
    std::string& text = cells[name];
    if (column < row.size()) text = CleanText(row[column], kMaxCellBytes);
    // The apostrophe with which an export keeps a spreadsheet from running a cell.
    if (text.starts_with('\'') && text.find_first_of("=+-@") == 1) text.erase(0, 1);
    if (absl::StrContains(text, '\n')) {
      return InvalidArgument("the ", name, " runs over several lines; is a quote left open?");
    }
  }
  return absl::OkStatus();
}

absl::Status VisitRows(const std::vector<Row>& rows, const FileColumns& wanted,
                       const std::function<absl::Status(FileRow)>& visit) {
  const auto header = FindHeader(rows, wanted);
  const Columns columns = KnownColumns(*header, wanted);
  for (const auto& [name, column] : columns) {
    if (columns.count(name) > 1) return InvalidArgument("two columns are named ", name);
  }
  for (const std::string& heading : *header) {
    const std::string name = FoldName(heading);
    if (wanted.note_other && !name.empty() && !columns.contains(name)) wanted.note_other(name);
  }
  const auto visit_row = [&](const Row& row, size_t number) -> absl::Status {
    FileRow file{number, {}, {}};
    AKIN_RETURN_IF_ERROR(ReadCells(row, *header, columns, file.cells));
    return visit(std::move(file));
  };
  bool has_rows = false;
  for (auto row = header + 1; row != rows.end(); ++row) {
    if (std::ranges::all_of(*row, [](const std::string& c) { return FoldName(c).empty(); }) ||
        *row == *header) {
      continue;
    }
    const size_t number = row - rows.begin() + 1;
    absl::Status status = WithContext(visit_row(*row, number), absl::StrCat("row ", number));
    if (!status.ok() && !wanted.note_bad_row) return status;
    if (!status.ok()) wanted.note_bad_row(status);
    has_rows = true;
  }
  return has_rows ? absl::OkStatus() : InvalidArgument("no rows below the header");
}

}  // namespace

absl::Status ReadTable(const fs::path& path, const FileColumns& columns,
                       const std::function<absl::Status(FileRow)>& visit) {
  AKIN_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path, kMaxFileBytes));
  const std::string text = PlainLines(bytes);
  if (absl::StrContains(text, '\0')) {
    return InvalidArgument(path.string(), ": not UTF-8 text; save it as CSV UTF-8");
  }
  for (const char separator : {',', ';', '\t', '|'}) {
    std::vector<Row> rows = ParseRows(text.substr(0, kHeaderSearchBytes), separator);
    if (FindHeader(rows, columns) == rows.end()) continue;
    rows = ParseRows(text, separator);
    if (FindHeader(rows, columns) == rows.end()) continue;
    return WithContext(VisitRows(rows, columns, visit), path.string());
  }
  return InvalidArgument(
      path.string(), ": no header row with a `path` column",
      columns.needs_one ? " and one of " + absl::StrJoin(columns.headings, ", ") : "");
}

absl::StatusOr<fs::path> LocateListedFile(const fs::path& folder, const std::string& name) {
  if (name.empty()) return InvalidArgument("the path is empty");
  const std::string slashed = absl::StrReplaceAll(name, {{"\\", "/"}});
  for (const std::string& spelling : {name, slashed, Composed(slashed), Decomposed(slashed)}) {
    std::error_code error;
    const fs::path path = fs::canonical(folder / spelling, error);
    if (!error && fs::is_regular_file(path, error)) return path;
  }
  return NotFound("no such file: ", (folder / name).string());
}

absl::Status ReadFileTable(const fs::path& path, const FileColumns& columns,
                           const std::function<absl::Status(FileRow)>& visit) {
  return ReadTable(path, columns, [&](FileRow row) -> absl::Status {
    for (const std::string& heading : columns.headings) row.cells[heading];
    AKIN_ASSIGN_OR_RETURN(row.path, LocateListedFile(path.parent_path(), row.cells.at("path")));
    return visit(std::move(row));
  });
}

}  // namespace akin
