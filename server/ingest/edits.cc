#include "common/limits.h"
#include "server/ingest/ingest.h"
#include "server/library/messages.h"

namespace akin {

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
