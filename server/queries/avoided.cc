#include "server/queries/avoided.h"

#include <algorithm>

namespace akin {

absl::Status Avoided::Add(const SeedResolver& resolver, const v1::Seed& message) {
  AKIN_ASSIGN_OR_RETURN(const ResolvedSeed seed, resolver.Resolve(message, 0));
  for (const Facets& track : seed.members) recordings_.insert(track.recording);
  for (const Anchor& anchor : seed.anchors) {
    recordings_.insert(anchor.probe.recording);
    songs_.Add(anchor.probe.descriptor, anchor.fingerprint);
  }
  const size_t room = seed.is_group ? kMaxRecognised - std::min(songs_.size(), kMaxRecognised) : 0;
  for (const Facets& track : std::span(seed.members).last(std::min(seed.members.size(), room))) {
    AKIN_ASSIGN_OR_RETURN(const std::vector<float> descriptor,
                          OrNoted(resolver.library, track.id,
                                  ReadDescriptor(resolver.catalogue, track.id, resolver.role,
                                                 resolver.index.space())));
    if (!descriptor.empty()) songs_.Add(descriptor, track.id);
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> Avoided::HasRecordingOf(const CatalogueReader& catalogue, TrackId id,
                                             std::span<const float> descriptor) const {
  if (songs_.size() == 0) return false;
  AKIN_ASSIGN_OR_RETURN(const Fingerprint own,
                        OrNoted(*library_, id, catalogue.GetFingerprint(id)));
  return songs_.Has(catalogue, descriptor, own);
}

}  // namespace akin
