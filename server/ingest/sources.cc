#include "common/limits.h"
#include "common/text.h"
#include "server/ingest/ingest.h"
#include "server/library/messages.h"

namespace akin {

absl::StatusOr<v1::CheckSourcesResponse> CheckSources(Library& library,
                                                      const v1::CheckSourcesRequest& request) {
  AKIN_RETURN_IF_ERROR(CheckSize("files", request.files_size(), kMaxBatchSize));
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, library.Read());
  v1::CheckSourcesResponse response;
  for (const v1::CheckSourcesRequest::File& file : request.files()) {
    AKIN_ASSIGN_OR_RETURN(const std::optional<Source> source,
                          snapshot->FindSource({request.origin(), file.uri()}));
    v1::CheckSourcesResponse::Verdict& verdict = *response.add_verdicts();
    if (!source || file.stamp().empty() || source->stamp != file.stamp()) continue;
    verdict.set_is_current(true);
    verdict.set_failure(ToValidUtf8(source->failure));
  }
  return response;
}

absl::StatusOr<v1::ListSourcesResponse> ListSources(Library& library,
                                                    const v1::ListSourcesRequest& request) {
  AKIN_ASSIGN_OR_RETURN(const int page_size,
                        ParseCount("the page size", request.page_size(), 100, kMaxBatchSize));
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, library.Read());
  v1::ListSourcesResponse response;
  size_t bytes = 0;
  AKIN_RETURN_IF_ERROR(
      snapshot->ScanSources({request.origin(), request.uri_prefix()}, request.page_token(),
                            [&](const Source& source, int track_count) {
                              if (request.only_failed() && source.failure.empty()) return true;
                              if (response.sources_size() == page_size || bytes > kMaxPageBytes) {
                                response.set_next_page_token(response.sources().rbegin()->uri());
                                return false;
                              }
                              v1::SourceState& state = *response.add_sources();
                              state.set_uri(ToValidUtf8(source.name.uri));
                              state.set_failure(ToValidUtf8(source.failure));
                              state.set_track_count(track_count);
                              bytes += state.ByteSizeLong();
                              return true;
                            }));
  return response;
}

absl::StatusOr<v1::DeleteTracksResponse> DeleteSources(Library& library,
                                                       const v1::DeleteSourcesRequest& request) {
  AKIN_RETURN_IF_ERROR(CheckSize("files", request.uris_size(), kMaxBatchSize));
  std::vector<SourceName> names;
  for (const std::string& uri : request.uris()) names.push_back({request.origin(), uri});
  AKIN_ASSIGN_OR_RETURN(const TrackChanges changes, library.RemoveSources(names));
  v1::DeleteTracksResponse response;
  response.set_deleted_count(static_cast<int>(changes.removed.size()));
  return response;
}

}  // namespace akin
