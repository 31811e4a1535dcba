#include "absl/strings/numbers.h"
#include "server/messages.h"
#include "server/operations.h"
#include "server/request_limits.h"

namespace akin {

absl::StatusOr<v1::Track> GetTrack(Library& library, const v1::GetTrackRequest& request) {
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, library.Read());
  AKIN_ASSIGN_OR_RETURN(const Track track, snapshot->GetTrack(request.id()));
  v1::Track message;
  ToMessage(track, message);
  return message;
}

absl::StatusOr<v1::ListTracksResponse> ListTracks(Library& library,
                                                  const v1::ListTracksRequest& request) {
  AKIN_ASSIGN_OR_RETURN(const size_t page_size,
                        ParseCount("the page size", request.page_size(), 100, kMaxBatchSize));
  TrackId after = 0;
  if (!request.page_token().empty() && !absl::SimpleAtoi(request.page_token(), &after)) {
    return InvalidArgument("the page token did not come from this call");
  }
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, library.Read());
  v1::ListTracksResponse response;
  if (request.has_source()) {
    AKIN_ASSIGN_OR_RETURN(const SourceName name, ParseSource(request.source()));
    AKIN_ASSIGN_OR_RETURN(const std::vector<Track> tracks, snapshot->TracksOf(name));
    for (const Track& track : tracks) ToMessage(track, *response.add_tracks());
    return response;
  }
  size_t bytes = 0;
  AKIN_RETURN_IF_ERROR(snapshot->ScanTracks(after, [&](const Track& track) {
    if (static_cast<size_t>(response.tracks_size()) == page_size || bytes > kMaxPageBytes) {
      response.set_next_page_token(absl::StrCat(response.tracks().rbegin()->id()));
      return false;
    }
    v1::Track& message = *response.add_tracks();
    ToMessage(track, message);
    bytes += message.ByteSizeLong();
    return true;
  }));
  return response;
}

absl::StatusOr<v1::DeleteTracksResponse> DeleteTracks(Library& library,
                                                      const v1::DeleteTracksRequest& request) {
  AKIN_RETURN_IF_ERROR(CheckSize("ids", request.ids_size(), kMaxBatchSize));
  const std::vector<TrackId> ids(request.ids().begin(), request.ids().end());
  AKIN_ASSIGN_OR_RETURN(const TrackChanges changes, library.RemoveTracks(ids));
  v1::DeleteTracksResponse response;
  response.set_deleted_count(static_cast<int>(changes.removed.size()));
  return response;
}

absl::StatusOr<v1::Info> GetInfo(Library& library, const v1::GetInfoRequest& /*request*/) {
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, library.Read());
  AKIN_ASSIGN_OR_RETURN(const CatalogueCounts counts, snapshot->Counts());
  v1::Info info;
  info.set_version(AKIN_VERSION);
  info.set_track_count(counts.tracks);
  for (const auto& [role, model] : library.analyser().models()) {
    v1::ModelInfo& message = *info.add_models();
    message.set_role(RoleName(role));
    message.set_id(model.id);
    message.set_dimensions(static_cast<int>(model.space.dimensions()));
    message.set_trained_on(model.trained_on);
    message.set_settings(model.settings);
    for (const std::string& genre : model.genres) message.add_genres(genre);
  }
  return info;
}

}  // namespace akin
