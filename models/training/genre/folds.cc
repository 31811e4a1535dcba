#include "models/training/genre/folds.h"

#include <algorithm>
#include <map>
#include <set>

#include "common/disjoint_sets.h"

namespace akin {
namespace {

std::vector<std::vector<size_t>> Groups(std::span<const FoldItem> items, bool keep_apart) {
  DisjointSets groups(items.size());
  for (const auto key : {&FoldItem::artist, &FoldItem::audio_hash}) {
    std::map<std::string, size_t> first;
    for (size_t i = 0; keep_apart && i < items.size(); ++i) {
      if (!(items[i].*key).empty()) groups.Join(i, first.emplace(items[i].*key, i).first->second);
    }
  }
  return groups.Sets();
}

}  // namespace

std::vector<size_t> AssignFolds(std::span<const FoldItem> items, size_t fold_count, bool keep_apart,
                                Random& random) {
  std::vector<std::vector<size_t>> groups = Groups(items, keep_apart);
  random.Shuffle(groups);
  std::ranges::stable_sort(groups, std::greater(), &std::vector<size_t>::size);
  std::vector<std::map<size_t, size_t>> label_counts(fold_count);
  std::vector<size_t> sizes(fold_count);
  std::vector<size_t> folds(items.size());
  // Large groups go first, each to the fold that has least of its labels.
  for (const std::vector<size_t>& group : groups) {
    std::vector<std::pair<size_t, size_t>> loads;
    for (size_t fold = 0; fold < fold_count; ++fold) {
      size_t load = 0;
      for (const size_t i : group) load += label_counts[fold][items[i].label];
      loads.emplace_back(load, sizes[fold]);
    }
    const size_t fold = std::ranges::min_element(loads) - loads.begin();
    for (const size_t i : group) {
      folds[i] = fold;
      ++label_counts[fold][items[i].label];
      ++sizes[fold];
    }
  }
  return folds;
}

absl::Status CheckGenreSizes(std::span<const FoldItem> items, std::span<const std::string> genres,
                             size_t min_files, size_t min_artists) {
  for (size_t genre = 0; genre < genres.size(); ++genre) {
    size_t files = 0;
    std::set<std::string> artists;
    for (const FoldItem& item : items) {
      if (item.label != genre) continue;
      artists.insert(item.artist.empty() ? absl::StrCat("\n", files) : item.artist);
      ++files;
    }
    if (files < min_files) {
      return InvalidArgument("the genre \"", genres[genre], "\" has ", files,
                             " usable files, and needs at least ", min_files);
    }
    if (artists.size() < min_artists) {
      return InvalidArgument("the genre \"", genres[genre], "\" has ", artists.size(),
                             " artists, and needs at least ", min_artists);
    }
  }
  return absl::OkStatus();
}

}  // namespace akin
