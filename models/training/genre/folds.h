#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/status.h"
#include "models/math/random.h"

namespace akin {

// What dividing a dataset needs to know of an item. Empty strings match nothing.
struct FoldItem {
  size_t label = 0;
  std::string artist;
  std::string audio_hash;
};

// A fold for each item, with every label spread as evenly as it can be. If `keep_apart`, items that
// share an artist or their audio are in one fold.
std::vector<size_t> AssignFolds(std::span<const FoldItem> items, size_t fold_count, bool keep_apart,
                                Random& random);

// Names a genre with fewer files or artists than are needed. An unknown artist counts as a new one.
absl::Status CheckGenreSizes(std::span<const FoldItem> items, std::span<const std::string> genres,
                             size_t min_files, size_t min_artists);

}  // namespace akin
