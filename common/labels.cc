#include "common/labels.h"

#include <algorithm>
#include <climits>

#include "common/audio_files.h"
#include "common/file_table.h"
#include "common/text.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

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

absl::StatusOr<Label> ParseLabel(FileRow row, const std::vector<std::string>& other_columns) {
  Label label;
  label.path = std::move(row.path);
  label.row = row.number;
  AKIN_ASSIGN_OR_RETURN(label.split, ParseSplit(row.cells.at("split")));
  for (const Attribute* tag : {&kGenre, &kArtist})
    label.tags[*tag] = Value::OfName(row.cells.at(tag->name));
  for (const std::string& heading : other_columns) label.cells[heading] = row.cells.at(heading);
  return label;
}

}  // namespace

bool Agree(const Label& a, const Label& b) {
  const auto meaning = [](Label label) {
    for (auto& [heading, cell] : label.cells) cell = FoldName(cell);
    return std::tuple(FoldName(label.tags[kGenre].text), FoldArtist(label.tags[kArtist].text),
                      label.split, label.cells);
  };
  return meaning(a) == meaning(b);
}

absl::StatusOr<std::vector<Label>> ReadLabelsFile(const fs::path& path,
                                                  const std::vector<std::string>& other_columns) {
  FileColumns columns{other_columns, true};
  for (const Attribute& attribute : kAttributes) {
    if (attribute.source == Attribute::kTag) columns.headings.emplace_back(attribute.name);
  }
  columns.headings.emplace_back("split");
  std::vector<Label> labels;
  std::map<fs::path, size_t> first_label;
  AKIN_RETURN_IF_ERROR(ReadFileTable(path, columns, [&](FileRow row) -> absl::Status {
    AKIN_ASSIGN_OR_RETURN(Label label, ParseLabel(std::move(row), other_columns));
    const auto [first, is_new] = first_label.emplace(label.path, labels.size());
    if (is_new) {
      labels.push_back(std::move(label));
    } else if (!Agree(labels[first->second], label)) {
      return InvalidArgument("labels the file of row ", labels[first->second].row,
                             " again, differently");
    }
    return absl::OkStatus();
  }));
  return labels;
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
      labels.back().tags[kGenre].text = CleanText(folder.filename().string(), NAME_MAX);
    }
  }
  AKIN_RETURN_IF_ERROR(unreadable);
  if (labels.empty()) {
    return InvalidArgument(root.string(), ": no audio files in genre folders below it");
  }
  return labels;
}

}  // namespace akin
