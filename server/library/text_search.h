#pragma once

#include <string>
#include <vector>

#include "storage/catalogue.h"

namespace akin {

// Words to look for in a track's tags. Without any, it fits every track alike.
class TextQuery {
 public:
  static absl::StatusOr<TextQuery> Create(const std::string& text);

  bool empty() const { return words_.empty(); }
  // Positive if each word is somewhere in the track's title, artist or album. It is higher for
  // whole words than for parts, for the title and the artist than for the album, and for names that
  // hold little else.
  int Score(const Track& track) const;
  // Whether the words are just the title, or just the title and the artist.
  bool Names(const Track& track) const;

 private:
  std::vector<std::string> words_;  // Folded and sorted.
};

// The one track that `text` means: the only one that fits, or else the only one that it names.
// Copies with the same title and artist count as one.
absl::StatusOr<Track> FindByText(const CatalogueReader& catalogue, const std::string& text);

}  // namespace akin
