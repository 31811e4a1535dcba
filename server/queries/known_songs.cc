#include "server/queries/known_songs.h"

#include <algorithm>
#include <numeric>

namespace akin {

void KnownSongs::Add(std::span<const float> descriptor, Fingerprint fingerprint) {
  std::ranges::copy(space_->Encode(descriptor), std::back_inserter(codes_));
  songs_.push_back({std::move(fingerprint)});
}

void KnownSongs::Add(std::span<const float> descriptor, TrackId id) {
  Add(descriptor, Fingerprint());
  songs_.back().id = id;
}

absl::StatusOr<bool> KnownSongs::Has(const CatalogueReader& catalogue,
                                     std::span<const float> descriptor,
                                     const Fingerprint& fingerprint) const {
  const Code code = space_->Encode(descriptor);
  std::vector<uint32_t> distances(size());
  space_->CodeDistances(space_->RowsOf(code), space_->RowsOf(codes_), distances.data(), size());
  std::vector<uint32_t> order(size());
  std::iota(order.begin(), order.end(), 0);
  const auto nearest = std::span(order).first(std::min(size(), compared_count_));
  std::ranges::partial_sort(order, order.begin() + std::ssize(nearest), {},
                            [&](size_t song) { return distances[song]; });
  for (const size_t number : nearest) {
    Song song = songs_[number];
    if (song.id != 0) {
      AKIN_ASSIGN_OR_RETURN(song.fingerprint,
                            OrNoted(*library_, song.id, catalogue.GetFingerprint(song.id)));
    }
    if (song.fingerprint.Matches(fingerprint)) return true;
  }
  return false;
}

}  // namespace akin
