#pragma once

#include <list>

#include "models/math/random.h"
#include "server/queries/audition.h"

namespace akin {

// As in PlaylistRequest of akin.proto.
struct MixRules {
  size_t artist_spacing = 0;
  size_t max_per_artist = 0;
  size_t max_per_album = 0;
  double variety = 0;
  uint64_t random_seed = 0;
  bool any_sound = false;
};

// Chooses the tracks of a playlist one by one.
class Mix {
 public:
  // `search` must outlive it.
  Mix(const SeededSearch& search, const MixRules& rules);

  std::vector<Found>& tracks() { return tracks_; }
  double seconds() const { return seconds_; }

  // Whatever the rules say of it.
  void Append(Found found);
  // Appends a near track that may come next; false if there is none. `most_to_come` counts it too.
  absl::StatusOr<bool> Extend(size_t most_to_come);
  // What keeps the other tracks of the library from coming next.
  void ListObstacles(v1::TrackList& list) const;

 private:
  using Obstacle = v1::TrackList::Obstacle;
  // The tracks that have been found near one strand, nearest first.
  using Shortlist = std::list<Found>;

  std::optional<Obstacle::Kind> RuleAgainst(const Facets& track) const;
  bool MayComeNext(const Facets& track) const;
  // The first few that may come next, after a search for more if there are not enough.
  absl::StatusOr<std::vector<Shortlist::iterator>> Candidates(size_t strand, size_t most_to_come);

  const SeededSearch& search_;
  const MixRules rules_;
  // The mean number of candidates that a draw passes over.
  const double reach_;
  Audition audition_;
  // No older than the shortlists.
  std::unique_ptr<const CatalogueReader> snapshot_;
  Random random_;
  std::vector<Shortlist> shortlists_;
  absl::flat_hash_map<NameKey, size_t> artist_counts_;
  absl::flat_hash_map<NameKey, size_t> album_counts_;
  std::vector<Found> tracks_;
  double seconds_ = 0;
};

}  // namespace akin
