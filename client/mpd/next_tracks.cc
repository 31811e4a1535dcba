#include "client/mpd/next_tracks.h"

#include <random>

#include "client/collection/lookup.h"
#include "common/limits.h"

namespace akin {
namespace {

// The request, and the artists who have played too lately.
absl::StatusOr<std::pair<v1::PlaylistRequest, std::vector<std::string>>> PrepareRequest(
    const Client& client, v1::PlaylistRequest request, const Evening& evening) {
  const size_t spacing =
      request.has_artist_spacing() ? request.artist_spacing() : kUsualArtistSpacing;
  const auto recent = std::span(evening.history).last(std::min(spacing, evening.history.size()));
  std::vector<int64_t> ids(recent.begin(), recent.end());
  ids.insert(ids.end(), evening.skipped.begin(), evening.skipped.end());
  ids.insert(ids.end(), {evening.anchor.track_id(), evening.heard_through});
  AKIN_ASSIGN_OR_RETURN(auto tracks, TracksWithIds(client, ids));
  // A scan may have taken any of them since.
  std::erase_if(tracks, [](const auto& entry) { return entry.second.missing(); });

  v1::SimilarRequest& query = *request.mutable_query();
  // Twice, so that the evening cannot wander off with the song before.
  if (evening.anchor.has_description() || tracks.contains(evening.anchor.track_id()))
    *query.add_seeds() = *query.add_seeds() = evening.anchor;
  if (tracks.contains(evening.heard_through))
    query.add_seeds()->set_track_id(evening.heard_through);
  for (const int64_t id : evening.skipped) {
    if (tracks.contains(id)) query.add_unlike()->set_track_id(id);
  }
  std::vector<std::string> artists;
  for (const int64_t id : recent) {
    if (!tracks.contains(id)) continue;
    artists.insert(artists.end(), tracks[id].artists().begin(), tracks[id].artists().end());
    if (query.seeds().empty()) query.add_seeds()->set_track_id(id);
  }
  if (query.seeds().empty())
    return NotFound("there is no song to go by; play one that akin can hear");
  return std::pair(std::move(request), std::move(artists));
}

}  // namespace

absl::StatusOr<std::vector<v1::Track>> NextTracks(const Client& client,
                                                  const v1::PlaylistRequest& wishes, int count,
                                                  bool may_repeat, Evening& evening) {
  AKIN_ASSIGN_OR_RETURN(const auto prepared, PrepareRequest(client, wishes, evening));
  const auto& [usual, recent_artists] = prepared;
  for (auto avoided = std::span(evening.history);; avoided = avoided.last(avoided.size() / 2)) {
    for (const bool spaces_artists : {true, false}) {
      v1::PlaylistRequest request = usual;
      if (request.random_seed() == 0) request.set_random_seed(std::random_device()());
      v1::SimilarRequest& query = *request.mutable_query();
      query.set_k(count);
      query.add_avoid()->mutable_group()->mutable_track_ids()->Assign(avoided.begin(),
                                                                      avoided.end());
      // These could not be chosen either.
      if (may_repeat) query.clear_unlike();
      if (spaces_artists) {
        for (const std::string& artist : recent_artists)
          query.mutable_filter()->mutable_exclude()->add_artists(artist);
      } else {
        request.set_artist_spacing(0);
      }
      AKIN_ASSIGN_OR_RETURN(const v1::TrackList list, client.server.Call(request));
      if (list.tracks().empty()) continue;
      evening.history = std::vector(avoided.begin(), avoided.end());
      return std::vector(list.tracks().begin(), list.tracks().end());
    }
    if (!may_repeat || avoided.empty()) return std::vector<v1::Track>();
  }
}

}  // namespace akin
