#include <set>

#include "common/limits.h"
#include "server/ingest/ingest.h"
#include "server/library/messages.h"
#include "server/library/named_sources.h"
#include "storage/changes.h"

namespace akin {

absl::StatusOr<v1::EditTagsResponse> EditTags(Library& library,
                                              const v1::EditTagsRequest& request) {
  AKIN_RETURN_IF_ERROR(CheckSize("edits", request.edits_size(), kMaxBatchSize));
  std::vector<TrackEdit> edits;
  for (const v1::EditTagsRequest::Edit& message : request.edits()) {
    TrackEdit& edit = edits.emplace_back();
    edit.target = message.track_id();
    edit.reset = message.reset();
    AKIN_ASSIGN_OR_RETURN(edit.tags, ParseEdits(message.tags()));
    AKIN_ASSIGN_OR_RETURN(edit.labels, ParseLabels(message.labels()));
    edit.clears_labels = message.clear_labels();
    if (message.has_source()) {
      AKIN_ASSIGN_OR_RETURN(edit.target, ParseSource(message.source()));
    } else if (!message.has_track_id()) {
      return InvalidArgument("an edit names no track");
    }
  }
  v1::EditTagsResponse response;
  const auto write = [&](CatalogueWriter& catalogue) -> absl::Status {
    for (int i = 0; i < request.edits_size(); ++i) {
      AKIN_ASSIGN_OR_RETURN(const bool found, Edit(catalogue, edits[i]));
      if (!found) response.add_unmatched(i);
    }
    return absl::OkStatus();
  };
  AKIN_RETURN_IF_ERROR(library.Write(write));
  return response;
}

absl::StatusOr<v1::DeleteTracksResponse> DeleteTracks(Library& library,
                                                      const v1::DeleteTracksRequest& request) {
  AKIN_RETURN_IF_ERROR(
      CheckSize("ids and sources", request.ids_size() + request.sources_size(), kMaxBatchSize));
  std::set<TrackId> ids(request.ids().begin(), request.ids().end());
  const auto write = [&](CatalogueWriter& catalogue) -> absl::Status {
    for (const v1::Source& source : request.sources()) {
      AKIN_ASSIGN_OR_RETURN(const auto tracks, TracksOfSource(catalogue.read(), source, true));
      for (const Track& track : tracks) ids.insert(track.id);
    }
    for (const TrackId id : ids) AKIN_RETURN_IF_ERROR(ForgetTrack(catalogue, id));
    return absl::OkStatus();
  };
  AKIN_RETURN_IF_ERROR(library.Write(write));
  v1::DeleteTracksResponse response;
  response.set_deleted_count(static_cast<int>(ids.size()));
  return response;
}

}  // namespace akin
