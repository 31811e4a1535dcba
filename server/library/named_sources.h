#pragma once

#include "akin/v1/akin.pb.h"
#include "storage/catalogue.h"

// A source in place of a track's id: see Source in akin.proto.

namespace akin {

// At least one, or else NOT_FOUND.
absl::StatusOr<std::vector<Track>> TracksOfSource(const CatalogueReader& catalogue,
                                                  const v1::Source& source, bool with_missing);
// INVALID_ARGUMENT if it has several. A missing one counts only where no other is left.
absl::StatusOr<Track> TrackOfSource(const CatalogueReader& catalogue, const v1::Source& source,
                                    bool even_if_missing = false);

}  // namespace akin
