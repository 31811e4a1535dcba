#include "models/training/corpus/dataset.h"

#include <algorithm>
#include <map>
#include <set>

#include "common/text.h"
#include "models/training/corpus/listed_files.h"

namespace akin {

absl::StatusOr<Dataset> Dataset::Read(const std::vector<std::filesystem::path>& sources) {
  std::map<std::filesystem::path, Label> labels;
  std::set<std::string> genres;
  std::set<std::filesystem::path> repeats;
  for (const std::filesystem::path& source : sources) {
    AKIN_ASSIGN_OR_RETURN(std::vector<Label> found, ReadGenreLabels({source}));
    const bool has_splits = HasSplits(found);
    for (Label& label : found) {
      if (has_splits && label.split == Split::kNone) repeats.insert(label.path);
      label.tags[kGenre].text = FoldName(label.tags[kGenre].text);
      if (label.tags[kGenre].text.empty()) {
        return InvalidArgument(source.string(), ": row ", label.row, ": no genre is given");
      }
      genres.insert(label.tags[kGenre].text);
      if (const auto [first, is_new] = labels.emplace(label.path, label);
          !is_new && first->second.tags[kGenre].text != label.tags[kGenre].text) {
        return InvalidArgument(label.path.string(), " is labelled both ",
                               first->second.tags[kGenre].text, " and ", label.tags[kGenre].text);
      }
    }
  }
  if (genres.size() < 2) {
    return InvalidArgument("every file has the same genre; at least two genres are needed");
  }
  Dataset dataset{{genres.begin(), genres.end()}, {}};
  for (const auto& [path, label] : labels) {
    const size_t genre =
        std::ranges::lower_bound(dataset.genres, label.tags[kGenre].text) - dataset.genres.begin();
    dataset.files.push_back(
        {path, genre, FoldArtist(label.tags[kArtist].text), label.split, repeats.contains(path)});
  }
  return dataset;
}

}  // namespace akin
