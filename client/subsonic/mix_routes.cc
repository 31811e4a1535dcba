#include "client/subsonic/mix_routes.h"

#include <nlohmann/json.hpp>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "client/players/location.h"
#include "client/rpc/batches.h"
#include "common/limits.h"
#include "common/text.h"

namespace akin {
namespace {

using Json = nlohmann::json;
using Tracks = google::protobuf::RepeatedPtrField<v1::Track>;

constexpr int kSongsOfAnArtistInAMix = 3;
constexpr int kMaxSimilarArtists = 100;
// The plugin makes an artist's radio from these alone.
constexpr int kSongsThatStandForAnArtist = 10;

class MixRoutes {
 public:
  MixRoutes(const Client& client, const SubsonicSite& site, const HttpCall& call)
      : client_(client), site_(site), call_(call) {
    site.RequireLink(*linked_.mutable_include());
  }

  absl::StatusOr<Json> SimilarTracks() const {
    AKIN_ASSIGN_OR_RETURN(const int64_t seed, SeedOfMix());
    v1::PlaylistRequest request;
    v1::SimilarRequest& query = *request.mutable_query();
    query.add_seeds()->set_track_id(seed);
    query.set_k(Count("n", 10, 1, kMaxNeighbours));
    *query.mutable_filter() = linked_;
    if (!absl::EqualsIgnoreCase(call_.Parameter("eliminate_duplicates"), "false"))
      request.set_max_per_artist(kSongsOfAnArtistInAMix);
    AKIN_ASSIGN_OR_RETURN(v1::TrackList list, client_.server.Call(request));
    if (list.tracks_size() < query.k()) {
      request.set_artist_spacing(0);
      AKIN_ASSIGN_OR_RETURN(list, client_.server.Call(request));
    }
    if (list.tracks().empty()) return NotFound("no other song fits");
    return AsSongs(seed, list.tracks());
  }

  absl::StatusOr<Json> FindPath() const {
    const std::string start = call_.Parameter("start_song_id");
    const std::string end = call_.Parameter("end_song_id");
    if (start.empty() || end.empty() || start == end)
      return InvalidArgument("start_song_id and end_song_id must name two songs");
    AKIN_ASSIGN_OR_RETURN(const int64_t from, TrackOfSong(start));
    AKIN_ASSIGN_OR_RETURN(const int64_t to, TrackOfSong(end));
    v1::PathRequest request;
    request.mutable_from()->set_track_id(from);
    request.mutable_to()->set_track_id(to);
    request.set_count(Count("max_steps", 25, 2, kMaxPathTracks));
    *request.mutable_filter() = linked_;
    AKIN_ASSIGN_OR_RETURN(const v1::TrackList list, client_.server.Call(request));
    double total = 0;
    AKIN_RETURN_IF_ERROR(AskEach(
        client_, list.tracks_size() - 1,
        [&](int i) { return Measuring(list.tracks(i).id(), {list.tracks(i + 1).id()}); },
        [&](int /*i*/, const absl::StatusOr<v1::SimilarResponse>& step) {
          if (step.ok() && !step->neighbours().empty())
            total += 1 - step->neighbours(0).similarity();
        }));
    AKIN_ASSIGN_OR_RETURN(const Json songs, AsSongs(from, list.tracks()));
    return Json{{"path", songs}, {"total_distance", total}};
  }

  absl::StatusOr<Json> SimilarArtists() const {
    const std::string id = call_.Parameter("artist_id");
    const std::string artist = ToValidUtf8(id.empty() ? call_.Parameter("artist") : id);
    if (artist.empty()) return InvalidArgument("name an artist or an artist_id");
    v1::Criteria criteria = WithLabel(site_.artist_label(), artist);
    AKIN_ASSIGN_OR_RETURN(Tracks own, List(criteria, kMaxBatchSize));
    if (own.empty()) {
      (criteria = linked_.include()).add_artists(artist);
      AKIN_ASSIGN_OR_RETURN(own, List(criteria, kMaxBatchSize));
    }
    if (own.empty()) return NotFound("akin has no song of this artist");
    v1::SimilarGroupsRequest request;
    request.set_by(v1::SimilarGroupsRequest::ARTIST);
    *request.mutable_query()->add_seeds()->mutable_group()->mutable_criteria() = criteria;
    request.mutable_query()->set_k(Count("n", 10, 1, kMaxSimilarArtists));
    *request.mutable_query()->mutable_filter() = linked_;
    AKIN_ASSIGN_OR_RETURN(const v1::SimilarGroupsResponse response, client_.server.Call(request));
    if (response.groups().empty()) return NotFound("no other artist fits");
    Json artists = Json::array();
    for (const v1::SimilarGroupsResponse::Group& group : response.groups()) {
      AKIN_ASSIGN_OR_RETURN(const Json theirs, StandingFor(group));
      // Each match has others of the asked artist's songs.
      Json ours = Json::array();
      for (int i = 0; i < std::min(own.size(), kSongsThatStandForAnArtist); ++i)
        ours.push_back(AsSong(
            own[static_cast<int>((artists.size() * kSongsThatStandForAnArtist + i) % own.size())]));
      const Json match = {{"artist1_representative_songs", ours},
                          {"artist2_representative_songs", theirs}};
      artists.push_back({{"artist", group.artist()},
                         {"artist_id", FirstId(group.track(), site_.artist_label())},
                         {"divergence", group.distance()},
                         {"component_matches", Json::array({match})}});
    }
    return artists;
  }

 private:
  static v1::Criteria WithLabel(const std::string& label, const std::string& id) {
    v1::Criteria criteria;
    v1::LabelTest& test = *criteria.add_labels();
    test.set_name(label);
    test.add_values(IdAsLabelValue(id));
    return criteria;
  }

  static std::string FirstId(const v1::Track& track, const std::string& label) {
    const std::vector<std::string> ids = IdsInLabel(track, label);
    return ids.empty() ? "" : ToValidUtf8(ids.front());
  }

  // Asks how near these are to the seed.
  static v1::SimilarRequest Measuring(int64_t seed, const std::vector<int64_t>& ids) {
    v1::SimilarRequest query;
    query.add_seeds()->set_track_id(seed);
    query.set_k(static_cast<int>(ids.size()));
    query.mutable_filter()->mutable_include()->mutable_listed()->mutable_ids()->Assign(ids.begin(),
                                                                                       ids.end());
    return query;
  }

  int Count(const char* name, int usual, int least, int most) const {
    int count = 0;
    return absl::SimpleAtoi(call_.Parameter(name), &count) ? std::clamp(count, least, most) : usual;
  }

  absl::StatusOr<Tracks> List(const v1::Criteria& criteria, int count,
                              const std::string& words = "") const {
    v1::ListTracksRequest request;
    *request.mutable_filter()->mutable_include() = criteria;
    request.set_page_size(count);
    request.set_text(words);
    request.set_best_first(true);
    AKIN_ASSIGN_OR_RETURN(const v1::ListTracksResponse page, client_.server.Call(request));
    return page.tracks();
  }

  absl::StatusOr<int64_t> TrackOfSong(const std::string& id) const {
    AKIN_ASSIGN_OR_RETURN(const Tracks tracks, List(WithLabel(site_.name(), id), 1));
    if (tracks.empty())
      return NotFound("akin does not have this song; `akin add` the server again");
    return tracks[0].id();
  }

  absl::StatusOr<int64_t> SeedOfMix() const {
    if (const std::string id = call_.Parameter("item_id"); !id.empty()) return TrackOfSong(id);
    const std::string title = ToValidUtf8(call_.Parameter("title"));
    v1::Criteria criteria = linked_.include();
    criteria.add_artists(ToValidUtf8(call_.Parameter("artist")));
    if (title.empty() || criteria.artists(0).empty())
      return InvalidArgument("name an item_id, or a title and an artist");
    AKIN_ASSIGN_OR_RETURN(const Tracks tracks, List(criteria, 1, title));
    if (tracks.empty()) return NotFound("akin has no such song");
    return tracks[0].id();
  }

  Json AsSong(const v1::Track& track) const {
    return {{"item_id", FirstId(track, site_.name())},
            {"title", ToValidUtf8(TitleOrFileName(track))},
            {"author", track.artist()},
            {"album", track.album()}};
  }

  // Each song once, with its distance from the seed, which the plugin takes from 1 for a
  // similarity.
  absl::StatusOr<Json> AsSongs(int64_t seed, const Tracks& tracks) const {
    std::vector<int64_t> ids;
    for (const v1::Track& track : tracks) ids.push_back(track.id());
    AKIN_ASSIGN_OR_RETURN(const v1::SimilarResponse measured,
                          client_.server.Call(Measuring(seed, ids)));
    std::map<int64_t, double> distances;
    for (const v1::Neighbour& near : measured.neighbours())
      distances[near.track().id()] = 1 - near.similarity();
    Json songs = Json::array();
    std::set<std::string> taken;
    for (const v1::Track& track : tracks) {
      if (!taken.insert(FirstId(track, site_.name())).second) continue;
      songs.emplace_back(AsSong(track))["distance"] = distances[track.id()];
    }
    return songs;
  }

  // The artist's nearest song, and then others.
  absl::StatusOr<Json> StandingFor(const v1::SimilarGroupsResponse::Group& group) const {
    v1::Criteria criteria = linked_.include();
    criteria.add_artists(group.artist());
    AKIN_ASSIGN_OR_RETURN(const Tracks tracks, List(criteria, kSongsThatStandForAnArtist));
    Json songs = Json::array({AsSong(group.track())});
    for (const v1::Track& track : tracks) {
      if (track.id() != group.track().id()) songs.push_back(AsSong(track));
    }
    return songs;
  }

  const Client& client_;
  const SubsonicSite& site_;
  const HttpCall& call_;
  v1::Filter linked_;
};

}  // namespace

absl::StatusOr<Json> AnswerMixRoute(const Client& client, const SubsonicSite& site,
                                    const HttpCall& call) {
  const MixRoutes routes(client, site, call);
  const std::string route = call.method() + " " + call.path();
  if (route == "GET /api/similar_tracks") return routes.SimilarTracks();
  if (route == "GET /api/find_path") return routes.FindPath();
  if (route == "GET /api/similar_artists") return routes.SimilarArtists();
  if (route != "GET /api/health") return NotFound("there is no such route");
  AKIN_RETURN_IF_ERROR(client.server.Call(v1::GetInfoRequest()).status());
  return Json{{"status", "ok"}};
}

}  // namespace akin
