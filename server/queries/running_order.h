#pragma once

#include "server/queries/seeded_search.h"

namespace akin {

struct OrderWish {
  v1::PlaylistRequest::Order order = v1::PlaylistRequest::NEAREST;
  bool by_tempo = false;
  bool by_key = false;
  size_t artist_spacing = 0;
  // So many stay at the start.
  size_t fixed_count = 0;
};

// A flowing order has no more tracks that break the spacing of artists than it was given; one by
// energy breaks it only where no other track is left. `match.track` must be set.
void PutInOrder(const OrderWish& wish, const DescriptorSpace& space,
                const IsCancelled& is_cancelled, std::vector<Found>& tracks);

// Whether one of its artists is among those of the last `spacing` tracks.
bool ComesTooSoon(const Facets& track, std::span<const Found> before, size_t spacing);

}  // namespace akin
