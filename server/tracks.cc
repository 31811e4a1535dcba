#include "absl/strings/numbers.h"
#include "server/messages.h"
#include "server/operations.h"
#include "server/request_limits.h"
#include "server/text_search.h"
#include "server/track_filter.h"

namespace akin {

absl::StatusOr<v1::Track> GetTrack(Library& library, const v1::GetTrackRequest& request) {
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, library.Read());
  AKIN_ASSIGN_OR_RETURN(const Track track, request.has_text()
                                               ? FindByText(*snapshot, request.text())
                                               : snapshot->GetTrack(request.id()));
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
  AKIN_ASSIGN_OR_RETURN(const TrackFilter filter, TrackFilter::Create(request.filter(), *snapshot));
  AKIN_ASSIGN_OR_RETURN(const TextQuery text, TextQuery::Create(request.text()));
  AKIN_ASSIGN_OR_RETURN(const Role role, ParseKind(request.kind()));

  v1::ListTracksResponse response;
  if (request.only_awaiting_reindex() && library.next_analyser() == nullptr) return response;
  size_t bytes = 0;
  absl::Status failure;
  const auto offer = [&](const Track& track) {
    if (!filter.Passes(track) || !text.Fits(track)) return true;
    if (request.only_awaiting_reindex() && !snapshot->AwaitsReindex(track.id).value_or(true))
      return true;
    if (!request.has_source() &&
        (response.tracks_size() == static_cast<int>(page_size) || bytes > kMaxPageBytes)) {
      response.set_next_page_token(absl::StrCat(response.tracks().rbegin()->id()));
      return false;
    }
    ToMessage(track, *response.add_tracks());
    bytes += response.tracks().rbegin()->ByteSizeLong();
    if (!request.has_kind()) return true;
    const absl::StatusOr<std::vector<float>> descriptor = snapshot->GetDescriptor(track.id, role);
    if (!absl::IsDataLoss(descriptor.status())) failure = descriptor.status();
    auto& values = *response.add_descriptors()->mutable_values();
    if (descriptor.ok() && library.IsSound(role, *descriptor)) {
      values.Assign(descriptor->begin(), descriptor->end());
      bytes += sizeof(float) * values.size();
    }
    return failure.ok();
  };
  if (request.has_source()) {
    AKIN_ASSIGN_OR_RETURN(const SourceName name, ParseSource(request.source()));
    AKIN_ASSIGN_OR_RETURN(const std::vector<Track> tracks, snapshot->TracksOf(name));
    std::ranges::all_of(tracks, offer);
  } else {
    AKIN_RETURN_IF_ERROR(snapshot->ScanTracks(after, offer));
  }
  AKIN_RETURN_IF_ERROR(failure);
  return response;
}

absl::StatusOr<v1::EditTagsResponse> EditTags(Library& library,
                                              const v1::EditTagsRequest& request) {
  AKIN_RETURN_IF_ERROR(CheckSize("edits", request.edits_size(), kMaxBatchSize));
  std::vector<TrackEdit> edits;
  for (const v1::EditTagsRequest::Edit& message : request.edits()) {
    TrackEdit& edit = edits.emplace_back(TrackEdit{message.track_id(), message.reset(), {}});
    AKIN_ASSIGN_OR_RETURN(edit.tags, ParseEdits(message.tags()));
    if (message.has_source()) {
      AKIN_ASSIGN_OR_RETURN(edit.target, ParseSource(message.source()));
    } else if (!message.has_track_id()) {
      return InvalidArgument("an edit names no track");
    }
  }
  AKIN_ASSIGN_OR_RETURN(const TrackChanges changes, library.EditTags(edits));
  v1::EditTagsResponse response;
  response.mutable_unmatched()->Assign(changes.unmatched_edits.begin(),
                                       changes.unmatched_edits.end());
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

}  // namespace akin
