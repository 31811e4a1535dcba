#pragma once

#include <list>
#include <set>

#include "storage/arrival.h"

namespace akin {

// A stored track that one of the arriving ones may continue.
struct Candidate {
  Track track;
  // Where it is, as before the arrival.
  Source source;
  std::set<std::string> audio;
  bool has_had_this_audio = false;
  // It was in its file as that was last stored.
  bool is_of_latest = false;
  bool is_taken = false;

  bool SharesAudio(const std::set<std::string>& hashes) const {
    return std::ranges::any_of(audio,
                               [&](const std::string& hash) { return hashes.contains(hash); });
  }
};

// Which stored tracks an arrival continues, by the rules that PutSource states.
struct Succession {
  // Those in its file, and those that come from others.
  std::list<Candidate> candidates;
  // For each arriving track, one of the candidates; null for a new one.
  std::vector<Candidate*> continued;
  // The tracks that are left over in its file go to the arrival's `displaced_uri`.
  bool is_displacing = false;
  bool has_moved = false;
  bool has_taken_over = false;
};

// It changes nothing.
absl::StatusOr<Succession> FindSuccession(const CatalogueReader& catalogue, const Arrival& arrival);

}  // namespace akin
