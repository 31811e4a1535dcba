#include "common/labels.h"

#include <csv.h>

#include <algorithm>
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "common/audio_files.h"
#include "common/files.h"
#include "common/text.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

using Row = std::vector<std::string>;

constexpr size_t kMaxFileBytes = 256 << 20;
constexpr size_t kHeaderSearchBytes = 64 << 10;
constexpr size_t kMaxCellBytes = 4096;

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

Columns KnownColumns(const Row& row) {
  Columns columns;
  for (size_t c = 0; c < row.size(); ++c) {
    const std::string name = FoldName(row[c]);
    const auto is_its_tag = [&](const Attribute& attribute) {
      return attribute.source == Attribute::kTag && name == attribute.name;
    };
    if (name == "path" || name == "split" || std::ranges::any_of(kAttributes, is_its_tag))
      columns.emplace(name, c);
  }
  return columns;
}

bool IsHeader(const Row& row) {
  const Columns columns = KnownColumns(row);
  return columns.contains("path") && columns.size() >= 2;
}

absl::StatusOr<Split> ParseSplit(const std::string& cell) {
  static const std::map<std::string, Split> kSplits = {
      {"", Split::kNone},       {"train", Split::kTrain}, {"training", Split::kTrain},
      {"valid", Split::kValid}, {"val", Split::kValid},   {"validation", Split::kValid},
      {"test", Split::kTest}};
  const auto split = kSplits.find(FoldName(cell));
  if (split == kSplits.end()) {
    return InvalidArgument("the split \"", cell, "\" is not train, valid, test or empty");
  }
  return split->second;
}

absl::StatusOr<Value> ParseValue(const Attribute& attribute, const std::string& cell) {
  if (!attribute.is_number() || cell.empty()) return Value::OfName(cell);
  int number = 0;
  if (absl::SimpleAtoi(absl::StripSuffix(cell, ".0"), &number) && number >= 0 &&
      number <= attribute.most) {
    return Value::OfNumber(attribute, number);
  }
  return InvalidArgument("the ", attribute.name, " \"", cell, "\" is not a number up to ",
                         attribute.most);
}

absl::StatusOr<fs::path> Locate(const fs::path& folder, const std::string& cell) {
  if (cell.empty()) return InvalidArgument("the path is empty");
  const std::string slashed = absl::StrReplaceAll(cell, {{"\\", "/"}});
  for (const std::string& name : {cell, slashed, Composed(slashed), Decomposed(slashed)}) {
    std::error_code error;
    const fs::path path = fs::canonical(folder / name, error);
    if (!error && fs::is_regular_file(path, error)) return path;
  }
  return NotFound("no such file: ", (folder / cell).string());
}

absl::StatusOr<Label> ParseLabel(const Row& row, const Row& header, const Columns& columns,
                                 const fs::path& folder) {
  for (size_t c = 0; c < row.size(); ++c) {
    if (ToValidUtf8(row[c]) != row[c]) return InvalidArgument("not UTF-8; save it as CSV UTF-8");
    if (c >= header.size() && !FoldName(row[c]).empty()) {
      return InvalidArgument("more cells than the header; quote a cell that holds the separator");
    }
  }
  const auto cell = [&](const char* name) {
    const auto column = columns.find(name);
    const bool present = column != columns.end() && column->second < row.size();
    std::string text = present ? CleanText(row[column->second], kMaxCellBytes) : "";
    // The apostrophe with which an export keeps a spreadsheet from running a cell.
    if (text.starts_with('\'') && text.find_first_of("=+-@") == 1) text.erase(0, 1);
    return text;
  };
  for (const auto& [name, column] : columns) {
    if (absl::StrContains(cell(name.c_str()), '\n')) {
      return InvalidArgument("the ", name, " runs over several lines; is a quote left open?");
    }
  }
  Label label;
  AKIN_ASSIGN_OR_RETURN(label.path, Locate(folder, cell("path")));
  AKIN_ASSIGN_OR_RETURN(label.split, ParseSplit(cell("split")));
  for (const Attribute& attribute : kAttributes) {
    AKIN_ASSIGN_OR_RETURN(label.tags[attribute], ParseValue(attribute, cell(attribute.name)));
  }
  return label;
}

bool Agree(const Label& a, const Label& b) {
  const auto meaning = [](Label label) {
    label.tags[kGenre].text = FoldName(label.tags[kGenre].text);
    label.tags[kArtist].text = FoldArtist(label.tags[kArtist].text);
    return std::pair(label.tags, label.split);
  };
  return meaning(a) == meaning(b);
}

absl::StatusOr<std::vector<Label>> ParseLabels(const std::vector<Row>& rows,
                                               const fs::path& folder) {
  const auto header = std::ranges::find_if(rows, IsHeader);
  const Columns columns = KnownColumns(*header);
  for (const auto& [name, column] : columns) {
    if (columns.count(name) > 1) return InvalidArgument("two columns are named ", name);
  }
  std::vector<Label> labels;
  std::map<fs::path, size_t> first_label;
  for (auto row = header + 1; row != rows.end(); ++row) {
    if (std::ranges::all_of(*row, [](const std::string& c) { return FoldName(c).empty(); }) ||
        *row == *header) {
      continue;
    }
    const size_t number = row - rows.begin() + 1;
    absl::StatusOr<Label> label = ParseLabel(*row, *header, columns, folder);
    if (!label.ok()) return WithContext(label.status(), absl::StrCat("row ", number));
    label->row = number;
    const auto [first, is_new] = first_label.emplace(label->path, labels.size());
    if (is_new) {
      labels.push_back(*std::move(label));
    } else if (!Agree(labels[first->second], *label)) {
      return InvalidArgument("row ", number, ": labels the file of row ", labels[first->second].row,
                             " again, differently");
    }
  }
  if (labels.empty()) return InvalidArgument("no rows below the header");
  return labels;
}

}  // namespace

absl::StatusOr<std::vector<Label>> ReadLabelsFile(const fs::path& path) {
  AKIN_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path, kMaxFileBytes));
  if (absl::StrContains(bytes, '\0')) {
    return InvalidArgument(path.string(), ": not UTF-8 text; save it as CSV UTF-8");
  }
  const std::string text = PlainLines(bytes);
  for (const char separator : {',', ';', '\t', '|'}) {
    if (std::ranges::none_of(ParseRows(text.substr(0, kHeaderSearchBytes), separator), IsHeader)) {
      continue;
    }
    const std::vector<Row> rows = ParseRows(text, separator);
    if (std::ranges::none_of(rows, IsHeader)) continue;
    absl::StatusOr<std::vector<Label>> labels = ParseLabels(rows, path.parent_path());
    if (!labels.ok()) return WithContext(labels.status(), path.string());
    return labels;
  }
  std::string tags;
  for (const Attribute& attribute : kAttributes) {
    if (attribute.source == Attribute::kTag) absl::StrAppend(&tags, attribute.name, ", ");
  }
  return InvalidArgument(path.string(), ": no header row with a `path` column and one of ", tags,
                         "or split");
}

absl::StatusOr<std::vector<Label>> ReadLabelledFolders(const fs::path& root) {
  std::error_code error;
  std::vector<fs::path> folders;
  for (fs::directory_iterator entry(root, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    std::error_code dangling;
    if (entry->is_directory(dangling) && !entry->path().filename().native().starts_with('.')) {
      folders.push_back(entry->path());
    }
  }
  if (error) return absl::ErrnoToStatus(error.value(), root.string());
  std::ranges::sort(folders);

  std::vector<Label> labels;
  absl::Status unreadable;
  const auto note = [&](const fs::path& folder, const absl::Status& cause) {
    unreadable.Update(WithContext(cause, folder.string()));
  };
  for (const fs::path& folder : folders) {
    AKIN_ASSIGN_OR_RETURN(const std::vector<fs::path> files, FindAudioFiles({folder}, note));
    for (const fs::path& file : files) {
      labels.emplace_back().path = file;
      labels.back().tags[kGenre].text = CleanText(folder.filename().string(), kMaxCellBytes);
    }
  }
  AKIN_RETURN_IF_ERROR(unreadable);
  if (labels.empty()) {
    return InvalidArgument(root.string(), ": no audio files in genre folders below it");
  }
  return labels;
}

}  // namespace akin
