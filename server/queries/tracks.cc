#include "absl/strings/numbers.h"
#include "common/limits.h"
#include "server/library/messages.h"
#include "server/library/text_search.h"
#include "server/library/track_filter.h"
#include "server/queries/queries.h"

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

}  // namespace akin
