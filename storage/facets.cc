#include "storage/facets.h"

#include <xxhash.h>

#include "common/text.h"

namespace akin {
namespace {

NameKey KeyOfFolded(const std::string& folded) {
  return folded.empty() ? 0 : XXH3_64bits(folded.data(), folded.size());
}

}  // namespace

NameKey KeyOfName(const std::string& name) { return KeyOfFolded(FoldName(name)); }

NameKey KeyOfArtist(const std::string& artist) { return KeyOfFolded(FoldArtist(artist)); }

Facets Facets::Of(const Track& track) {
  return {.id = track.id,
          .source_id = track.source_id,
          .recording = track.recording,
          .uri_hash = XXH3_64bits(track.source.uri.data(), track.source.uri.size()),
          .artist = KeyOfArtist(track.tags.artist),
          .album = KeyOfName(track.tags.album),
          .genre = KeyOfName(track.tags.genre),
          .predicted_genre = KeyOfName(track.predicted_genre),
          .year = track.tags.year,
          .duration_seconds = static_cast<float>(track.duration_seconds)};
}

}  // namespace akin
