#pragma once

#include "storage/catalogue.h"
#include "storage/search/track_index.h"

namespace akin {

// A new reader of the catalogue, which notes what it goes on past in the given Damage.
using OpenReader = std::function<absl::StatusOr<std::unique_ptr<const CatalogueReader>>(Damage&)>;

// Reads an index's entries from a catalogue, on several threads. Each is as it was at some time
// during the call. What it is given must outlive it.
struct EntryReader {
  const OpenReader& open;
  const TrackIndex& index;
  std::optional<Role> role;
  Damage& damage;

  // Of those among `ids`, which rise, that the catalogue has.
  absl::StatusOr<std::vector<IndexEntry>> Read(std::span<const TrackId> ids) const;
  // Of every track. `highest_id` only divides the work.
  EntryFeed All(TrackId highest_id, const IsCancelled& is_cancelled) const;
};

}  // namespace akin
