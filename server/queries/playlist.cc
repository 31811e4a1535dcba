#include <algorithm>

#include "common/limits.h"
#include "server/library/filters.h"
#include "server/library/messages.h"
#include "server/queries/mix.h"
#include "server/queries/queries.h"
#include "server/queries/running_order.h"

namespace akin {
namespace {

using Wanted = v1::PlaylistRequest;

constexpr int kUsualCount = 25;

// Fewer than four artists could not keep the usual one.
int UsualSpacing(const Wanted& request) {
  const v1::Criteria& only = request.query().filter().include();
  const int artists = only.artists().empty() ? only.album_artists_size() : only.artists_size();
  return artists == 0 ? kUsualArtistSpacing : std::min(artists - 1, kUsualArtistSpacing);
}

absl::StatusOr<MixRules> ParseMixRules(const Wanted& request) {
  if (!(request.variety() >= 0 && request.variety() <= 1))
    return InvalidArgument("the variety must be from 0 to 1");
  MixRules rules{.variety = request.variety(),
                 .random_seed = request.random_seed(),
                 .any_sound = request.any_sound()};
  AKIN_ASSIGN_OR_RETURN(
      rules.artist_spacing,
      ParseCount("the artist spacing",
                 request.has_artist_spacing() ? request.artist_spacing() : UsualSpacing(request), 0,
                 kMaxArtistSpacing));
  AKIN_ASSIGN_OR_RETURN(
      rules.max_per_artist,
      ParseCount("the most of an artist", request.max_per_artist(), 0, kMaxNeighbours));
  AKIN_ASSIGN_OR_RETURN(
      rules.max_per_album,
      ParseCount("the most of an album", request.max_per_album(), 0, kMaxNeighbours));
  return rules;
}

absl::StatusOr<OrderWish> ParseOrder(const Library& library, const Wanted& request) {
  if (!Wanted::Order_IsValid(request.order()))
    return InvalidArgument("there is no order numbered ", request.order());
  const bool by_traits = request.by_tempo() || request.by_key();
  if (by_traits && request.order() != Wanted::FLOW)
    return InvalidArgument("only a flowing order goes by tempo or key");
  if (by_traits || request.order() > Wanted::FLOW) AKIN_RETURN_IF_ERROR(CheckHasTraits(library));
  return OrderWish{request.order(), request.by_tempo(), request.by_key()};
}

absl::StatusOr<std::vector<Found>> OwnTracks(const SeededSearch& search, v1::TrackList& list) {
  std::vector<Facets> members;
  absl::flat_hash_set<TrackId> taken;
  for (const ResolvedSeed& seed : search.seeds()) {
    std::ranges::copy_if(seed.members, std::back_inserter(members), [&](const Facets& track) {
      return taken.insert(track.id).second && search.PassesFilter(track);
    });
  }
  if (members.size() < taken.size()) {
    v1::TrackList::Obstacle& obstacle = *list.add_obstacles();
    obstacle.set_kind(v1::TrackList::Obstacle::FILTER);
    obstacle.set_track_count(static_cast<int64_t>(taken.size() - members.size()));
  }
  AKIN_RETURN_IF_ERROR(
      CheckSize("tracks to put in order", static_cast<int>(members.size()), kMaxNeighbours));
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, search.library().Read());
  std::vector<Found> tracks;
  for (const Facets& member : members) {
    AKIN_ASSIGN_OR_RETURN(Found found,
                          OrNoted(search.library(), member.id, search.Fetch(*snapshot, member.id)));
    found.match.track = member;
    if (!found.descriptor.empty()) tracks.push_back(std::move(found));
  }
  return tracks;
}

// The single songs that the library has, each recording once.
std::vector<Found> LeadingSeeds(const SeededSearch& search) {
  std::vector<const Anchor*> songs;
  std::vector<Found> leading;
  for (const ResolvedSeed& seed : search.seeds()) {
    const Anchor& song = seed.anchors.front();
    const auto is_the_same = [&](const Anchor* other) {
      return other->track.recording == song.track.recording ||
             other->fingerprint.Matches(song.fingerprint);
    };
    if (seed.is_group || song.track.id == 0 || std::ranges::any_of(songs, is_the_same)) continue;
    songs.push_back(&song);
    Found& found = leading.emplace_back();
    found.match.track = FacetsOf(song.track);
    found.track = song.track;
    found.descriptor = song.probe.descriptor;
  }
  return leading;
}

// Notes in `list` why they are too few, and in `wish` how many are seeds.
absl::StatusOr<std::vector<Found>> ChooseTracks(const SeededSearch& search, const Wanted& request,
                                                const MixRules& rules, OrderWish& wish,
                                                v1::TrackList& list) {
  if (!(request.minutes() >= 0)) return InvalidArgument("the minutes must not be negative");
  const bool is_timed = request.minutes() > 0;
  AKIN_ASSIGN_OR_RETURN(const size_t count,
                        ParseCount("the count", request.query().k(),
                                   is_timed ? kMaxNeighbours : kUsualCount, kMaxNeighbours));
  Mix mix(search, rules);
  const auto wants_more = [&] {
    return mix.tracks().size() < count && (!is_timed || mix.seconds() < 60 * request.minutes());
  };
  for (Found& seed : request.with_seeds() ? LeadingSeeds(search) : std::vector<Found>()) {
    if (wants_more()) mix.Append(std::move(seed));
  }
  wish.fixed_count = mix.tracks().size();
  for (bool extended = true; extended && wants_more();) {
    AKIN_ASSIGN_OR_RETURN(extended, mix.Extend(count - mix.tracks().size()));
  }
  if (wants_more()) mix.ListObstacles(list);
  return std::move(mix.tracks());
}

}  // namespace

absl::StatusOr<v1::TrackList> Playlist(Library& library, const Wanted& request) {
  AKIN_ASSIGN_OR_RETURN(const MixRules rules, ParseMixRules(request));
  AKIN_ASSIGN_OR_RETURN(OrderWish wish, ParseOrder(library, request));
  if (request.has_artist_spacing() || request.order() <= Wanted::FLOW)
    wish.artist_spacing = rules.artist_spacing;
  AKIN_ASSIGN_OR_RETURN(const SeededSearch search,
                        SeededSearch::Create(library, request.query(),
                                             {request.random_seed(), request.with_seeds()}));
  v1::TrackList list;
  AKIN_ASSIGN_OR_RETURN(std::vector<Found> tracks,
                        request.only_seeds() ? OwnTracks(search, list)
                                             : ChooseTracks(search, request, rules, wish, list));
  if (request.only_seeds() && request.with_seeds() && !tracks.empty()) wish.fixed_count = 1;
  PutInOrder(wish, search.index().space(), library.is_cancelled(), tracks);
  for (const Found& found : tracks) ToMessage(found.track, *list.add_tracks());
  return list;
}

}  // namespace akin
