#pragma once

#include <vector>

#include "akin/v1/akin.pb.h"
#include "server/library/library.h"
#include "storage/search/descriptor_index.h"

// From the API's seeds to what a search starts from.

namespace akin {

// One song to search from.
struct Anchor {
  Probe probe;
  Fingerprint fingerprint;
  // With the id 0 unless it is exactly one of the library's.
  Track track;
  bool is_music = true;
};

struct ResolvedSeed {
  // One, or for a group some of its tracks.
  std::vector<Anchor> anchors;
  // All that the library has of it. Those of a group are in the order of its ids, if it has any.
  std::vector<Facets> members;
  bool is_group = false;
};

// For one request. What it is given must outlive it.
struct SeedResolver {
  const Library& library;
  const CatalogueReader& catalogue;
  Role role;
  const DescriptorIndex& index;
  // Chooses the anchors of groups.
  uint64_t random_seed = 0;

  // A group gets up to `anchor_count` anchors, of music if it has any. Only if that is 0 may it be
  // empty.
  absl::StatusOr<ResolvedSeed> Resolve(const v1::Seed& seed, size_t anchor_count) const;
  absl::StatusOr<Anchor> AnchorOf(TrackId id) const;
};

// Unless the genre model takes it for speech, noise or a tone.
absl::StatusOr<bool> IsMusic(const Library& library, const CatalogueReader& catalogue, TrackId id);

// Whether a track is too short to go with music of this length.
inline bool IsJingle(double seconds, double beside_seconds) {
  return seconds < 30 && 4 * seconds < beside_seconds;
}

}  // namespace akin
