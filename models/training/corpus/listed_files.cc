#include "models/training/corpus/listed_files.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_split.h"
#include "common/audio_files.h"
#include "common/files.h"
#include "common/text.h"
#include "models/math/random.h"
#include "models/training/corpus/corpus.h"

namespace akin {

namespace fs = std::filesystem;

absl::StatusOr<bool> AddLabel(const Label& label, std::map<fs::path, Label>& labels) {
  const auto [known, is_new] = labels.emplace(label.path, label);
  if (is_new || Agree(known->second, label)) return is_new;
  return InvalidArgument(label.path.string(), " is labelled twice, differently");
}

absl::StatusOr<std::vector<Label>> ListFiles(const std::vector<fs::path>& sources,
                                             const std::vector<std::string>& columns,
                                             uint64_t seed) {
  std::map<fs::path, Label> by_path;
  std::vector<fs::path> unlabelled;
  for (const fs::path& source : sources) {
    std::error_code error;
    if (fs::is_regular_file(source, error) && !HasAudioName(source)) {
      AKIN_ASSIGN_OR_RETURN(const std::vector<Label> rows, ReadLabelsFile(source, columns));
      for (const Label& row : rows) AKIN_RETURN_IF_ERROR(AddLabel(row, by_path).status());
    } else {
      AKIN_ASSIGN_OR_RETURN(const std::vector<fs::path> paths, FindCorpus({source}, seed));
      unlabelled.insert(unlabelled.end(), paths.begin(), paths.end());
    }
  }
  for (const fs::path& path : unlabelled) by_path.try_emplace(RealPath(path));
  std::vector<Label> files;
  for (auto& [path, label] : by_path) {
    label.path = path;
    for (const std::string& column : columns) label.cells[column];
    files.push_back(std::move(label));
  }
  Random(seed).Shuffle(files);
  return files;
}

absl::StatusOr<std::vector<Label>> ReadGenreLabels(const std::vector<fs::path>& sources) {
  std::vector<Label> labels;
  for (const fs::path& source : sources) {
    std::error_code error;
    AKIN_ASSIGN_OR_RETURN(const std::vector<Label> found, fs::is_directory(source, error)
                                                              ? ReadLabelledFolders(source)
                                                              : ReadLabelsFile(source));
    labels.insert(labels.end(), found.begin(), found.end());
  }
  return labels;
}

bool HasSplits(const std::vector<Label>& labels) {
  return std::ranges::any_of(labels,
                             [](const Label& label) { return label.split != Split::kNone; });
}

void RemarkOnRowsLeftOut(size_t count) {
  if (count == 0) return;
  Remark(
      absl::StrCat("leaving out ", count,
                   " rows that are marked test or have no split; --all-rows trains on them too"));
}

std::vector<fs::path> PathsOf(const std::vector<Label>& files) {
  std::vector<fs::path> paths(files.size());
  std::ranges::transform(files, paths.begin(), &Label::path);
  return paths;
}

std::vector<std::string> NamesIn(const std::string& cell) {
  std::set<std::string> names;
  for (const absl::string_view name : absl::StrSplit(cell, ';')) names.insert(FoldName(name));
  names.erase("");
  return {names.begin(), names.end()};
}

}  // namespace akin
