#pragma once

#include "server/queries/seeded_search.h"

namespace akin {

// Lets each recording through once, whatever its encoding or mastering.
class Audition {
 public:
  struct Rules {
    // Also one version of each song, as artist and title tell.
    bool one_version = false;
    // No speech, noise or jingle, unless a seed is such.
    bool only_music = false;
  };
  enum class Verdict { kAccepted, kOtherVersion, kNotMusic };

  // The seeds that the search bars count as heard. It must outlive this.
  Audition(const SeededSearch& search, Rules rules);

  // Of a recording that has been heard or judged.
  std::optional<Verdict> VerdictOn(uint64_t recording) const;
  bool WasOffered(uint64_t recording) const { return verdicts_.contains(recording); }
  // Whether it is accepted.
  absl::StatusOr<bool> Offer(const CatalogueReader& catalogue, const Found& found);

 private:
  // A key for each of its artists; none without a title.
  static NameKeys SongsOf(const Track& track, const Facets& facets);
  void Hear(const Track& track, const Facets& facets, std::span<const float> descriptor,
            Fingerprint fingerprint);

  const Library& library_;
  Rules rules_;
  double shortest_seed_seconds_ = INFINITY;
  absl::flat_hash_map<uint64_t, Verdict> verdicts_;
  KnownSongs heard_;
  absl::flat_hash_set<NameKey> songs_;
};

}  // namespace akin
