#include "server/queries/avoided.h"

#include <algorithm>

namespace akin {

absl::Status Avoided::Add(const SeedResolver& resolver, const v1::Seed& message) {
  AKIN_ASSIGN_OR_RETURN(const ResolvedSeed seed, resolver.Resolve(message, 0));
  for (const Facets& track : seed.members) recordings_.insert(track.recording);
  for (const Anchor& anchor : seed.anchors) {
    recordings_.insert(anchor.probe.recording);
    songs_.push_back({anchor.probe.descriptor, 0, anchor.fingerprint});
  }
  const size_t room = seed.is_group ? kMaxRecognised - std::min(songs_.size(), kMaxRecognised) : 0;
  for (const Facets& track : std::span(seed.members).last(std::min(seed.members.size(), room))) {
    AKIN_ASSIGN_OR_RETURN(std::vector<float> descriptor,
                          OrNoted(resolver.library, track.id,
                                  ReadDescriptor(resolver.catalogue, track.id, resolver.role,
                                                 resolver.index.space())));
    if (!descriptor.empty()) songs_.push_back({std::move(descriptor), track.id});
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> Avoided::HasRecordingOf(const Library& library,
                                             const CatalogueReader& catalogue,
                                             const DescriptorSpace& space, TrackId id,
                                             std::span<const float> descriptor) const {
  const Song* nearest = nullptr;
  float least = INFINITY;
  for (const Song& song : songs_) {
    if (const float distance = space.ExactDistance(song.descriptor, descriptor); distance < least) {
      least = distance;
      nearest = &song;
    }
  }
  if (nearest == nullptr) return false;
  AKIN_ASSIGN_OR_RETURN(const Fingerprint own, OrNoted(library, id, catalogue.GetFingerprint(id)));
  if (nearest->id == 0) return own.Matches(nearest->fingerprint);
  AKIN_ASSIGN_OR_RETURN(const Fingerprint theirs,
                        OrNoted(library, nearest->id, catalogue.GetFingerprint(nearest->id)));
  return own.Matches(theirs);
}

}  // namespace akin
