#include "server/queries/mix.h"

#include <algorithm>
#include <cmath>

#include "server/queries/running_order.h"

namespace akin {
namespace {

// Later scans take more, since a list that is limited by time may end long before its count.
constexpr size_t kCandidatesOfFirstScan = 100;
constexpr size_t kSpareCandidates = 10;
constexpr double kFullReach = 60;
// In reaches. A draw goes beyond it one time in twenty, and then starts again at the nearest.
constexpr double kDrawnFrom = 3;

}  // namespace

Mix::Mix(const SeededSearch& search, const MixRules& rules)
    : search_(search),
      rules_(rules),
      // Many strands are some variety in themselves.
      reach_(kFullReach * rules.variety / std::sqrt(search.strands().size())),
      audition_(search, {.one_version = true, .only_music = !rules.any_sound}),
      random_(rules.random_seed),
      shortlists_(search.strands().size()) {}

void Mix::Append(Found found) {
  for (const NameKey artist : found.match.track.Each(kArtist)) ++artist_counts_[artist];
  if (const NameKey album = found.match.track.album(); album != 0) ++album_counts_[album];
  seconds_ += found.track.duration_seconds();
  tracks_.push_back(std::move(found));
}

std::optional<Mix::Obstacle::Kind> Mix::RuleAgainst(const Facets& track) const {
  const auto is_full = [](const auto& counts, size_t most, NameKey key) {
    return counts.contains(key) && counts.at(key) >= most;
  };
  if (rules_.max_per_artist > 0 && std::ranges::any_of(track.Each(kArtist), [&](NameKey artist) {
        return is_full(artist_counts_, rules_.max_per_artist, artist);
      })) {
    return Obstacle::MAX_PER_ARTIST;
  }
  if (rules_.max_per_album > 0 && is_full(album_counts_, rules_.max_per_album, track.album()))
    return Obstacle::MAX_PER_ALBUM;
  if (ComesTooSoon(track, tracks_, rules_.artist_spacing)) return Obstacle::ARTIST_SPACING;
  return std::nullopt;
}

bool Mix::MayComeNext(const Facets& track) const {
  return !audition_.WasOffered(track.recording) && !RuleAgainst(track);
}

absl::StatusOr<std::vector<Mix::Shortlist::iterator>> Mix::Candidates(size_t strand,
                                                                      size_t most_to_come) {
  Shortlist& shortlist = shortlists_[strand];
  shortlist.remove_if(
      [&](const Found& found) { return audition_.WasOffered(found.track.recording); });
  const auto wanted = static_cast<size_t>(1 + kDrawnFrom * reach_);
  const auto choose = [&] {
    std::vector<Shortlist::iterator> candidates;
    for (auto each = shortlist.begin(); each != shortlist.end() && candidates.size() < wanted;
         ++each) {
      if (MayComeNext(each->match.track)) candidates.push_back(each);
    }
    return candidates;
  };
  if (auto candidates = choose(); candidates.size() == wanted) return candidates;

  // It asks only for artists who may come next, so that one with thousands of tracks costs one
  // scan.
  absl::flat_hash_set<TrackId> listed;
  for (const Found& found : shortlist) listed.insert(found.track.id);
  const size_t useful = std::min(most_to_come, kCandidatesOfFirstScan + 4 * tracks_.size());
  const size_t count = wanted + useful / shortlists_.size() + kSpareCandidates;
  AKIN_ASSIGN_OR_RETURN(
      std::vector<Found> more,
      search_.NearestTo(search_.strands()[strand], count, [&](const Facets& track) {
        return !listed.contains(track.id) && MayComeNext(track);
      }));
  AKIN_ASSIGN_OR_RETURN(snapshot_, search_.library().Read());
  std::ranges::move(more, std::back_inserter(shortlist));
  shortlist.sort([](const Found& a, const Found& b) { return IsBetter(a.match, b.match); });
  return choose();
}

absl::StatusOr<bool> Mix::Extend(size_t most_to_come) {
  const size_t strand = search_.StrandAt(tracks_.size());
  while (true) {
    AKIN_ASSIGN_OR_RETURN(auto candidates, Candidates(strand, most_to_come));
    if (candidates.empty()) return false;
    // Ranks do not show where a small genre ends and unrelated music begins.
    const double least = candidates[0]->match.similarity * std::pow(1 - rules_.variety, 2);
    std::erase_if(candidates, [&](auto found) { return found->match.similarity < least; });
    // In a small library, variety must not become a plain shuffle.
    const double reach = std::min(reach_, candidates.size() / kDrawnFrom);
    const auto passed = static_cast<size_t>(-reach * std::log1p(-random_.Uniform()));
    const auto drawn = candidates[passed % candidates.size()];
    Found found = std::move(*drawn);
    shortlists_[strand].erase(drawn);
    AKIN_ASSIGN_OR_RETURN(const bool is_accepted, audition_.Offer(*snapshot_, found));
    if (!is_accepted) continue;
    Append(std::move(found));
    return true;
  }
}

void Mix::ListObstacles(v1::TrackList& list) const {
  absl::flat_hash_set<TrackId> listed;
  for (const Found& found : tracks_) listed.insert(found.track.id);
  std::map<Obstacle::Kind, int64_t> counts;
  const auto track_count = static_cast<int64_t>(search_.index().size());
  // No seed is held against the filter.
  for (const ResolvedSeed& seed : search_.seeds()) {
    for (const Facets& track : seed.members) {
      if (!search_.sieve().Passes(track) && search_.BarTo(track) == SeededSearch::Bar::kSeed)
        listed.insert(track.id);
    }
  }
  int64_t sifted_count = track_count - std::ssize(listed);
  search_.index().ForEach(search_.sieve(), [&](const Facets& track, CodeView /*code*/) {
    const std::optional<SeededSearch::Bar> bar = search_.BarTo(track);
    if (listed.contains(track.id)) return;
    --sifted_count;
    if (bar == SeededSearch::Bar::kSeed) {
      if (search_.IsOfGroup(track) && search_.PassesFilter(track)) ++counts[Obstacle::SEED_GROUP];
    } else if (bar) {
      ++counts[bar == SeededSearch::Bar::kFilter ? Obstacle::FILTER : Obstacle::AVOID];
    } else if (const auto verdict = audition_.VerdictOn(track.recording)) {
      ++counts[verdict == Audition::Verdict::kNotMusic ? Obstacle::NOT_MUSIC
                                                       : Obstacle::OTHER_VERSION];
    } else if (const auto rule = RuleAgainst(track)) {
      ++counts[*rule];
    }
  });
  if (sifted_count > 0) counts[Obstacle::FILTER] += sifted_count;
  if (counts.empty()) counts[Obstacle::LIBRARY] = track_count;
  for (const auto& [kind, count] : counts) {
    Obstacle& obstacle = *list.add_obstacles();
    obstacle.set_kind(kind);
    obstacle.set_track_count(count);
  }
  // The filter was asked for, and nearly always keeps out the most.
  const auto weight = [](const Obstacle& obstacle) {
    return obstacle.kind() == Obstacle::FILTER ? 0 : obstacle.track_count();
  };
  std::stable_sort(list.mutable_obstacles()->begin(), list.mutable_obstacles()->end(),
                   [&](const Obstacle& a, const Obstacle& b) { return weight(a) > weight(b); });
}

}  // namespace akin
