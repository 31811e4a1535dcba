#pragma once

#include <algorithm>
#include <span>
#include <vector>

namespace akin {

inline constexpr size_t kMaxVoters = 20;

struct Tally {
  size_t first_voter;  // The nearest one that voted this way.
  size_t votes;
};

// Counts equal labels, given nearest first. Most votes come first, and the nearer voter wins a tie.
template <typename Label>
std::vector<Tally> CountVotes(std::span<const Label> labels) {
  std::vector<Tally> tallies;
  for (size_t voter = 0; voter < labels.size(); ++voter) {
    const auto same = std::ranges::find_if(
        tallies, [&](const Tally& tally) { return labels[tally.first_voter] == labels[voter]; });
    if (same == tallies.end()) {
      tallies.push_back({voter, 1});
    } else {
      ++same->votes;
    }
  }
  std::ranges::stable_sort(tallies, std::greater(), &Tally::votes);
  return tallies;
}

}  // namespace akin
