#include "server/queries/audition.h"

#include <algorithm>

#include "common/names.h"

namespace akin {
namespace {

// A fingerprint costs as much to compare as a hundred descriptors, and a copy is among the nearest.
constexpr size_t kFingerprintsCompared = 16;

}  // namespace

Audition::Audition(const SeededSearch& search, Rules rules)
    : library_(search.library()), space_(search.index().space()), rules_(rules) {
  for (const ResolvedSeed& seed : search.seeds()) {
    for (const Anchor& anchor : seed.anchors) {
      rules_.only_music &= anchor.is_music;
      shortest_seed_seconds_ = std::min(shortest_seed_seconds_, anchor.track.duration_seconds());
      const Facets facets = FacetsOf(anchor.track);
      if (seed.is_group && search.BarTo(facets) != SeededSearch::Bar::kSeed) continue;
      verdicts_.emplace(anchor.probe.recording, Verdict::kAccepted);
      Hear(anchor.track, facets, {anchor.probe.descriptor, anchor.fingerprint});
    }
  }
}

std::optional<Audition::Verdict> Audition::VerdictOn(uint64_t recording) const {
  const auto found = verdicts_.find(recording);
  return found == verdicts_.end() ? std::nullopt : std::optional(found->second);
}

absl::StatusOr<bool> Audition::Offer(const Found& found) {
  const Track& track = found.track;
  const auto [entry, is_new] = verdicts_.emplace(track.recording, Verdict::kNotMusic);
  if (!is_new) return false;
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, library_.Read());
  if (rules_.only_music) {
    AKIN_ASSIGN_OR_RETURN(const bool is_music, IsMusic(library_, *snapshot, track.id));
    if (!is_music || IsJingle(track.duration_seconds(), shortest_seed_seconds_)) return false;
  }
  entry->second = Verdict::kOtherVersion;
  AKIN_ASSIGN_OR_RETURN(Fingerprint fingerprint,
                        OrNoted(library_, track.id, snapshot->GetFingerprint(track.id)));
  Heard sound{found.descriptor, std::move(fingerprint)};
  if (std::ranges::any_of(SongsOf(track, found.match.track),
                          [&](NameKey song) { return songs_.contains(song); }) ||
      HasHeard(sound)) {
    return false;
  }
  entry->second = Verdict::kAccepted;
  Hear(track, found.match.track, std::move(sound));
  return true;
}

NameKeys Audition::SongsOf(const Track& track, const Facets& facets) {
  const NameKey title = KeyOf(kTitle, SongOfTitle(track[kTitle].text));
  NameKeys songs = title == 0 ? NameKeys() : facets.Each(kArtist);
  for (NameKey& song : songs) song = 3 * song + title;
  return songs;
}

bool Audition::HasHeard(const Heard& sound) const {
  std::vector<std::pair<float, const Heard*>> others;
  others.reserve(heard_.size());
  for (const Heard& other : heard_)
    others.emplace_back(space_.ExactDistance(other.descriptor, sound.descriptor), &other);
  const auto nearest = std::span(others).first(std::min(others.size(), kFingerprintsCompared));
  std::ranges::partial_sort(others, others.begin() + std::ssize(nearest));
  return std::ranges::any_of(nearest, [&](const auto& other) {
    return other.second->fingerprint.Matches(sound.fingerprint);
  });
}

void Audition::Hear(const Track& track, const Facets& facets, Heard sound) {
  heard_.push_back(std::move(sound));
  if (!rules_.one_version) return;
  for (const NameKey song : SongsOf(track, facets)) songs_.insert(song);
}

}  // namespace akin
