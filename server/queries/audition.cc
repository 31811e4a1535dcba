#include "server/queries/audition.h"

#include <algorithm>

#include "common/names.h"

namespace akin {
namespace {

constexpr size_t kFingerprintsCompared = 16;

}  // namespace

Audition::Audition(const SeededSearch& search, Rules rules)
    : library_(search.library()),
      rules_(rules),
      heard_(library_, search.index().space(), kFingerprintsCompared) {
  for (const ResolvedSeed& seed : search.seeds()) {
    for (const Anchor& anchor : seed.anchors) {
      rules_.only_music &= anchor.is_music;
      shortest_seed_seconds_ = std::min(shortest_seed_seconds_, anchor.track.duration_seconds());
      const Facets facets = FacetsOf(anchor.track);
      if (seed.is_group && search.BarTo(facets) != SeededSearch::Bar::kSeed) continue;
      verdicts_.emplace(anchor.probe.recording, Verdict::kAccepted);
      Hear(anchor.track, facets, anchor.probe.descriptor, anchor.fingerprint);
    }
  }
}

std::optional<Audition::Verdict> Audition::VerdictOn(uint64_t recording) const {
  const auto found = verdicts_.find(recording);
  return found == verdicts_.end() ? std::nullopt : std::optional(found->second);
}

absl::StatusOr<bool> Audition::Offer(const CatalogueReader& catalogue, const Found& found) {
  const Track& track = found.track;
  const auto [entry, is_new] = verdicts_.emplace(track.recording, Verdict::kNotMusic);
  if (!is_new) return false;
  if (rules_.only_music) {
    AKIN_ASSIGN_OR_RETURN(const bool is_music, IsMusic(library_, catalogue, track.id));
    if (!is_music || IsJingle(track.duration_seconds(), shortest_seed_seconds_)) return false;
  }
  entry->second = Verdict::kOtherVersion;
  AKIN_ASSIGN_OR_RETURN(Fingerprint fingerprint,
                        OrNoted(library_, track.id, catalogue.GetFingerprint(track.id)));
  if (std::ranges::any_of(SongsOf(track, found.match.track),
                          [&](NameKey song) { return songs_.contains(song); }))
    return false;
  AKIN_ASSIGN_OR_RETURN(const bool was_heard, heard_.Has(catalogue, found.descriptor, fingerprint));
  if (was_heard) return false;
  entry->second = Verdict::kAccepted;
  Hear(track, found.match.track, found.descriptor, std::move(fingerprint));
  return true;
}

NameKeys Audition::SongsOf(const Track& track, const Facets& facets) {
  const NameKey title = KeyOf(kTitle, SongOfTitle(track[kTitle].text));
  NameKeys songs = title == 0 ? NameKeys() : facets.Each(kArtist);
  for (NameKey& song : songs) song = 3 * song + title;
  return songs;
}

void Audition::Hear(const Track& track, const Facets& facets, std::span<const float> descriptor,
                    Fingerprint fingerprint) {
  heard_.Add(descriptor, std::move(fingerprint));
  if (!rules_.one_version) return;
  for (const NameKey song : SongsOf(track, facets)) songs_.insert(song);
}

}  // namespace akin
