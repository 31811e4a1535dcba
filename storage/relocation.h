#pragma once

#include "storage/catalogue.h"

// What it means that a collection has moved as a whole.

namespace akin {

// In files, as in MoveSourcesResponse of akin.proto.
struct Relocated {
  int64_t moved_count = 0;
  int64_t merged_count = 0;
  int64_t left_count = 0;
};

// The URIs of `from` and `to` are prefixes. Where `to` is under `from`, what is there already
// stays.
absl::StatusOr<Relocated> Relocate(CatalogueWriter& catalogue, const SourceName& from,
                                   const SourceName& to);

}  // namespace akin
