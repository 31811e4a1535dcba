#include <algorithm>

#include "common/limits.h"
#include "common/names.h"
#include "common/text.h"
#include "server/library/messages.h"
#include "server/queries/queries.h"
#include "server/queries/seeded_search.h"

namespace akin {
namespace {

using Grouping = v1::SimilarGroupsRequest;

constexpr size_t kTracksPerScan = 500;
// Of those that are asked for, since another strand's may come first in the end.
constexpr size_t kGroupsPerStrand = 3;

// A track counts for its first artist alone. 0 for none.
NameKey GroupOf(Grouping::By by, const Facets& track) {
  if (by == Grouping::ALBUM) return track.album();
  const NameKeys artists = track.Each(kArtist);
  return artists.empty() ? 0 : artists.front();
}

absl::flat_hash_set<NameKey> GroupsOfSeeds(Grouping::By by, const SeededSearch& search) {
  absl::flat_hash_set<NameKey> groups = {0};
  for (const ResolvedSeed& seed : search.seeds()) {
    groups.insert(GroupOf(by, FacetsOf(seed.anchors.front().track)));
    for (const Facets& track : seed.members) groups.insert(GroupOf(by, track));
  }
  return groups;
}

// The nearest track of each of at least `count` groups outside `known`, if there are so many.
std::vector<Match> NearestOfEach(Grouping::By by, const SeededSearch& search,
                                 const SeededSearch::Strand& strand, size_t count,
                                 absl::flat_hash_set<NameKey> known) {
  std::vector<Match> nearest;
  for (bool has_more = true; has_more && nearest.size() < count;) {
    const std::vector<Match> matches = search.RoughlyNearestTo(
        strand, kTracksPerScan,
        [&](const Facets& track) { return !known.contains(GroupOf(by, track)); });
    for (const Match& match : matches) {
      if (known.insert(GroupOf(by, match.track)).second) nearest.push_back(match);
    }
    has_more = matches.size() == kTracksPerScan && !search.library().is_cancelled()();
  }
  return nearest;
}

// For each group its nearest track, with the mean over the strands of the group's best score. Where
// a strand did not reach it, that strand's worst counts.
std::vector<Match> RankGroups(Grouping::By by, const SeededSearch& search, size_t count) {
  const absl::flat_hash_set<NameKey> own = GroupsOfSeeds(by, search);
  std::map<NameKey, std::pair<Match, float>> nearest_and_lead;
  float sum_of_worst = 0;
  for (const SeededSearch::Strand& strand : search.strands()) {
    const std::vector<Match> nearest =
        NearestOfEach(by, search, strand, kGroupsPerStrand * count, own);
    if (nearest.empty()) break;
    sum_of_worst += nearest.back().score;
    for (const Match& match : nearest) {
      auto& [best, lead] =
          nearest_and_lead.try_emplace(GroupOf(by, match.track), match, 0).first->second;
      if (IsBetter(match, best)) best = match;
      lead += nearest.back().score - match.score;
    }
  }
  std::vector<Match> ranked;
  ranked.reserve(nearest_and_lead.size());
  for (const auto& [group, entry] : nearest_and_lead)
    ranked.emplace_back(entry.first).score =
        (sum_of_worst - entry.second) / search.strands().size();
  std::ranges::sort(ranked, IsBetter);
  return ranked;
}

std::string ArtistOfGroup(Grouping::By by, const Track& track) {
  if (by == Grouping::ALBUM && track[kAlbumArtist].is_known()) return track[kAlbumArtist].text;
  for (const std::string& name : track[kArtist].Names()) {
    if (!LeadArtist(name).empty()) return WithoutGuests(name);
  }
  return track[kArtist].text;
}

}  // namespace

absl::StatusOr<v1::SimilarGroupsResponse> SimilarGroups(Library& library, const Grouping& request) {
  if (!Grouping::By_IsValid(request.by()))
    return InvalidArgument("there is no grouping numbered ", request.by());
  AKIN_ASSIGN_OR_RETURN(const size_t k, ParseCount("k", request.query().k(), 10, kMaxNeighbours));
  AKIN_ASSIGN_OR_RETURN(const SeededSearch search, SeededSearch::Create(library, request.query()));
  const std::vector<Match> ranked = RankGroups(request.by(), search, k);
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, library.Read());
  v1::SimilarGroupsResponse response;
  for (const Match& match : ranked) {
    if (static_cast<size_t>(response.groups_size()) == k) break;
    AKIN_ASSIGN_OR_RETURN(const Found found, OrNoted(library, match.track.id,
                                                     search.Fetch(*snapshot, match.track.id)));
    if (found.descriptor.empty()) continue;
    v1::SimilarGroupsResponse::Group& group = *response.add_groups();
    ToMessage(found.track, *group.mutable_track());
    if (request.by() == Grouping::ALBUM) group.set_album(group.track().album());
    group.set_artist(ToValidUtf8(ArtistOfGroup(request.by(), found.track)));
    group.set_distance(ScoreToDistance(match.score));
  }
  return response;
}

}  // namespace akin
