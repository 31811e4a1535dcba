#include <random>
#include <set>

#include "absl/strings/match.h"
#include "client/commands/commands.h"
#include "client/commands/output.h"
#include "client/commands/seeds.h"
#include "client/subsonic/links.h"
#include "client/subsonic/save_playlist.h"
#include "common/files.h"

namespace akin {
namespace {

std::string Explained(const v1::TrackList::Obstacle& obstacle) {
  using Obstacle = v1::TrackList::Obstacle;
  const std::string tracks = Counted(obstacle.track_count(), "track");
  switch (obstacle.kind()) {
    case Obstacle::FILTER:
      return "the filters keep out " + tracks + "; widen them";
    case Obstacle::AVOID:
      return "--avoid keeps out " + tracks;
    case Obstacle::ARTIST_SPACING:
      return "the spacing of artists keeps out " + tracks + "; try --artist-spacing 0";
    case Obstacle::MAX_PER_ARTIST:
      return "--max-per-artist keeps out " + tracks;
    case Obstacle::MAX_PER_ALBUM:
      return "--max-per-album keeps out " + tracks;
    case Obstacle::NOT_MUSIC:
      return "speech, noise and jingles stay out (" + tracks + "); try --any-sound";
    case Obstacle::OTHER_VERSION:
      return "other versions of its songs stay out (" + tracks + ")";
    case Obstacle::SEED_GROUP:
      return "the seeds' own tracks stay out (" + tracks + "); try --with-seeds";
    default:
      return "the library has only " + tracks + "; add more with `akin add FOLDER`";
  }
}

std::string Written(const v1::TrackList& list, const ListOutput& output) {
  PlaylistStyle style = output.style;
  if (output.relative) style.relative_to = RealPath(output.file.parent_path() / ".");
  // The library has canonical paths.
  for (auto& [from, to] : style.prefix_map) from = RealPath(from);
  constexpr std::array kWriters = {ToM3u, ToXspf, ToEdl};
  return kWriters.at(static_cast<size_t>(output.format))(list, style);
}

absl::Status Deliver(const Client& client, const v1::TrackList& list, const ListOutput& output) {
  for (const v1::TrackList::Obstacle& obstacle : list.obstacles())
    Remark((list.tracks().empty() ? "The list is empty: " : "The list is short: ") +
           Explained(obstacle));
  if (list.tracks().empty()) return NotFound("no track fits");
  const std::string text = Written(list, output);
  if (!output.file.empty()) AKIN_RETURN_IF_ERROR(WriteFileAtomically(output.file, text));
  if (!output.subsonic_url.empty()) {
    AKIN_ASSIGN_OR_RETURN(const SubsonicApi api,
                          SubsonicApi::Connect(output.subsonic_url, output.login));
    AKIN_RETURN_IF_ERROR(SavePlaylist(api, ToValidUtf8(output.name), list));
    Remark(absl::StrCat("Saved as ", output.name, " on ", api.site().origin()));
  } else if (std::ranges::any_of(list.tracks(), [](const v1::Track& track) {
               return track.uri().starts_with("subsonic:");
             })) {
    Remark("Some tracks are only on a Subsonic server, and play only with --save-to.");
  }
  if (client.json) {
    PrintJson(list);
  } else {
    Print(output.file.empty() && output.subsonic_url.empty() ? text
                                                             : TrackTable(client, list.tracks()));
  }
  if (output.relative && absl::StrContains("\n" + text, "\nfile://"))
    Remark(
        "Names that players would misread, such as with # or ?, are absolute URIs; see --plain.");
  double seconds = 0;
  for (const v1::Track& track : list.tracks()) seconds += track.duration_seconds();
  Remark(absl::StrCat(Counted(list.tracks_size(), "track"), ", ", FormatDuration(seconds)));
  return absl::OkStatus();
}

// A list for a Subsonic server is chosen among the songs that it has.
absl::StatusOr<v1::SimilarRequest> QueryForList(const Client& client,
                                                const PlaylistOptions& options) {
  AKIN_ASSIGN_OR_RETURN(v1::SimilarRequest query, MakeQuery(client, options.search));
  if (options.output.subsonic_url.empty()) return query;
  AKIN_ASSIGN_OR_RETURN(const SubsonicSite site, SubsonicSite::Parse(options.output.subsonic_url));
  AKIN_RETURN_IF_ERROR(CheckIsAdded(client, site));
  site.RequireLink(*query.mutable_filter()->mutable_include());
  return query;
}

v1::PlaylistRequest RequestOf(const PlaylistOptions& options) {
  v1::PlaylistRequest request = options.request;
  if ((request.by_tempo() || request.by_key()) && request.order() == v1::PlaylistRequest::NEAREST)
    request.set_order(v1::PlaylistRequest::FLOW);
  return request;
}

// A user's list that is put in order in its own place must not lose an entry.
absl::Status CheckKeepsEntries(const PlaylistOptions& options, const v1::SimilarRequest& query,
                               const v1::TrackList& list) {
  std::set<int64_t> unclaimed;
  for (const v1::Track& track : list.tracks()) unclaimed.insert(track.id());
  for (int i = 0; i < query.seeds_size(); ++i) {
    std::error_code error;
    if (!std::filesystem::equivalent(options.search.seeds[i], options.output.file, error)) continue;
    const int64_t lost = std::ranges::count_if(
        query.seeds(i).group().track_ids(), [&](int64_t id) { return unclaimed.erase(id) == 0; });
    if (lost == 0) continue;
    return FailedPrecondition("nothing is written, since the list would lose ",
                              Counted(lost, "track"),
                              " to filters or as repeats; give -o another name");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status RunPlaylist(const Client& client, const PlaylistOptions& options) {
  v1::PlaylistRequest request = RequestOf(options);
  AKIN_ASSIGN_OR_RETURN(*request.mutable_query(), QueryForList(client, options));
  const bool is_drawn = request.variety() > 0 && !options.random_seed;
  request.set_random_seed(is_drawn ? std::random_device()() % 1'000'000
                                   : options.random_seed.value_or(0));
  AKIN_ASSIGN_OR_RETURN(const v1::TrackList list, client.server.Call(request));
  if (is_drawn) Remark(absl::StrCat("--random-seed ", request.random_seed(), " repeats this list"));
  return Deliver(client, list, options.output);
}

absl::Status RunOrder(const Client& client, const PlaylistOptions& options) {
  v1::PlaylistRequest request = RequestOf(options);
  request.set_only_seeds(true);
  std::vector<std::string> strangers;
  AKIN_ASSIGN_OR_RETURN(*request.mutable_query(), MakeQuery(client, options.search, &strangers));
  for (int i = 0; i < request.query().seeds_size(); ++i) {
    const v1::Seed& seed = request.query().seeds(i);
    if (!seed.has_description()) continue;
    v1::ListTracksRequest listing;
    *listing.mutable_source() = seed.description().source();
    AKIN_ASSIGN_OR_RETURN(const v1::ListTracksResponse known, client.server.Call(listing));
    if (known.tracks().empty()) strangers.push_back(options.search.seeds[i]);
  }
  // The result may be about to replace the user's own list.
  for (const std::string& entry : strangers)
    Remark(absl::StrCat("akin: ", entry, ": not in the library"));
  if (!strangers.empty())
    return FailedPrecondition(
        "nothing is written, since those would be lost; `akin add` them first");
  AKIN_ASSIGN_OR_RETURN(const v1::TrackList list, client.server.Call(request));
  AKIN_RETURN_IF_ERROR(CheckKeepsEntries(options, request.query(), list));
  return Deliver(client, list, options.output);
}

absl::Status RunPath(const Client& client, const PlaylistOptions& options) {
  AKIN_ASSIGN_OR_RETURN(const v1::SimilarRequest query, QueryForList(client, options));
  v1::PathRequest request;
  *request.mutable_from() = query.seeds(0);
  *request.mutable_to() = query.seeds(1);
  request.set_count(query.k());
  request.set_kind(query.kind());
  *request.mutable_filter() = query.filter();
  *request.mutable_unlike() = query.unlike();
  AKIN_ASSIGN_OR_RETURN(const v1::TrackList list, client.server.Call(request));
  return Deliver(client, list, options.output);
}

}  // namespace akin
