#pragma once

#include <cstdint>
#include <string>

#include "storage/records.h"

namespace akin {

// Stands for a name in comparisons: equal for names that fold to the same text, 0 for an empty one.
using NameKey = uint64_t;
NameKey KeyOfName(const std::string& name);
NameKey KeyOfArtist(const std::string& artist);

// What a search needs to know of a track to choose or pass over it, small enough to keep in memory.
struct Facets {
  TrackId id = 0;
  int64_t source_id = 0;
  uint64_t recording = 0;
  // Orders copies of one recording the same way whichever was added first.
  uint64_t uri_hash = 0;
  NameKey artist = 0;
  NameKey album = 0;
  NameKey genre = 0;
  NameKey predicted_genre = 0;
  int32_t year = 0;
  float duration_seconds = 0;

  static Facets Of(const Track& track);
};

}  // namespace akin
