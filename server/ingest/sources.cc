#include "common/limits.h"
#include "common/text.h"
#include "server/ingest/ingest.h"
#include "server/library/messages.h"
#include "storage/changes.h"
#include "storage/relocation.h"

namespace akin {
namespace {

void Judge(const SourceSummary& found, const std::string& stamp,
           v1::CheckSourcesResponse::Verdict& verdict) {
  const Source& source = found.source;
  verdict.set_track_count(found.present_count);
  if (stamp.empty() || source.stamp != stamp) {
    if (MayKeepContent(source) && source.survey_version == kSurveyVersion)
      verdict.set_content(ToValidUtf8(source.content));
    return;
  }
  if (!source.failure.empty()) {
    verdict.set_is_current(true);
    verdict.set_failure(ToValidUtf8(source.failure));
  } else if (source.survey_version == kSurveyVersion) {
    verdict.set_is_current(!source.is_away);
    verdict.set_may_return(MayReturn(source, stamp));
  }
}

absl::StatusOr<Mark> ParseMark(v1::MarkSourcesRequest::Mark mark) {
  switch (mark) {
    case v1::MarkSourcesRequest::AWAY:
      return Mark::kAway;
    case v1::MarkSourcesRequest::MISSING:
      return Mark::kMissing;
    case v1::MarkSourcesRequest::UNREADABLE:
      return Mark::kUnreadable;
    case v1::MarkSourcesRequest::RETURNED:
      return Mark::kReturned;
    default:
      return InvalidArgument("there is no mark numbered ", mark);
  }
}

// Checks all of it that may be stored.
absl::StatusOr<SourceName> NameOf(const std::string& origin,
                                  const v1::CheckSourcesRequest::File& file) {
  AKIN_RETURN_IF_ERROR(CheckLength("origin", origin, kMaxOriginBytes));
  AKIN_RETURN_IF_ERROR(CheckLength("URI", file.uri(), kMaxUriBytes));
  AKIN_RETURN_IF_ERROR(CheckLength("stamp", file.stamp(), kMaxStampBytes));
  AKIN_RETURN_IF_ERROR(CheckLength("failure", file.failure(), kMaxTagBytes));
  return SourceName{origin, file.uri()};
}

}  // namespace

absl::StatusOr<v1::CheckSourcesResponse> CheckSources(Library& library,
                                                      const v1::CheckSourcesRequest& request) {
  AKIN_RETURN_IF_ERROR(CheckSize("files", request.files_size(), kMaxBatchSize));
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, library.Read());
  v1::CheckSourcesResponse response;
  for (const v1::CheckSourcesRequest::File& file : request.files()) {
    AKIN_ASSIGN_OR_RETURN(const auto found, snapshot->FindSource({request.origin(), file.uri()}));
    Judge(found.value_or(SourceSummary()), file.stamp(), *response.add_verdicts());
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
  const auto offer = [&](const SourceSummary& found) {
    const Source& source = found.source;
    if (request.only_failed() && source.failure.empty()) return true;
    if (response.sources_size() == page_size || bytes > kMaxReplyBytes) {
      response.set_next_page_token(response.sources().rbegin()->uri());
      return false;
    }
    v1::SourceState& state = *response.add_sources();
    state.set_uri(ToValidUtf8(source.name.uri));
    state.set_failure(ToValidUtf8(source.failure));
    state.set_stamp(ToValidUtf8(source.stamp));
    state.set_is_away(source.is_away);
    state.set_track_count(found.present_count);
    state.set_missing_count(found.missing_count);
    bytes += state.ByteSizeLong();
    return true;
  };
  const SourceName prefix{request.origin(), request.uri_prefix()};
  const std::string& after = request.page_token();
  AKIN_RETURN_IF_ERROR(!request.audio_id().empty()
                           ? snapshot->ScanSourcesOfAudio(prefix, request.audio_id(), after, offer)
                       : request.only_failed() ? snapshot->ScanFailedSources(prefix, after, offer)
                                               : snapshot->ScanSources(prefix, after, offer));
  return response;
}

absl::StatusOr<v1::MarkSourcesResponse> MarkSources(Library& library,
                                                    const v1::MarkSourcesRequest& request) {
  AKIN_RETURN_IF_ERROR(CheckSize("files", request.files_size(), kMaxBatchSize));
  AKIN_ASSIGN_OR_RETURN(const Mark mark, ParseMark(request.mark()));
  v1::MarkSourcesResponse response;
  const auto write = [&](CatalogueWriter& catalogue) -> absl::Status {
    for (const v1::CheckSourcesRequest::File& file : request.files()) {
      AKIN_ASSIGN_OR_RETURN(const SourceName name, NameOf(request.origin(), file));
      if (mark == Mark::kUnreadable && !file.failure().empty())
        AKIN_RETURN_IF_ERROR(PutFailure(catalogue, name, file.stamp(), file.failure()));
      AKIN_ASSIGN_OR_RETURN(const int count,
                            MarkSource(catalogue, name, file.stamp(), mark, file.content()));
      response.set_track_count(response.track_count() + count);
    }
    return absl::OkStatus();
  };
  AKIN_RETURN_IF_ERROR(library.Write(write));
  return response;
}

absl::StatusOr<v1::DeleteTracksResponse> DeleteSources(Library& library,
                                                       const v1::DeleteSourcesRequest& request) {
  AKIN_RETURN_IF_ERROR(CheckSize("files", request.uris_size(), kMaxBatchSize));
  v1::DeleteTracksResponse response;
  const auto write = [&](CatalogueWriter& catalogue) -> absl::Status {
    for (const std::string& uri : request.uris()) {
      AKIN_ASSIGN_OR_RETURN(const int count, ForgetSource(catalogue, {request.origin(), uri}));
      response.set_deleted_count(response.deleted_count() + count);
    }
    return absl::OkStatus();
  };
  AKIN_RETURN_IF_ERROR(library.Write(write));
  return response;
}

absl::StatusOr<v1::MoveSourcesResponse> MoveSources(Library& library,
                                                    const v1::MoveSourcesRequest& request) {
  AKIN_ASSIGN_OR_RETURN(const SourceName from, ParseSource(request.from()));
  AKIN_ASSIGN_OR_RETURN(const SourceName to, ParseSource(request.to()));
  v1::MoveSourcesResponse response;
  const auto write = [&](CatalogueWriter& catalogue) -> absl::Status {
    AKIN_ASSIGN_OR_RETURN(const Relocated counts, Relocate(catalogue, from, to));
    response.set_moved_count(counts.moved_count);
    response.set_merged_count(counts.merged_count);
    response.set_left_count(counts.left_count);
    return absl::OkStatus();
  };
  AKIN_RETURN_IF_ERROR(library.Write(write));
  return response;
}

absl::StatusOr<v1::ScanRules> GetScanRules(Library& library,
                                           const v1::GetScanRulesRequest& request) {
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, library.Read());
  AKIN_ASSIGN_OR_RETURN(const std::string stored, snapshot->ScanRules(request.origin()));
  v1::ScanRules rules;
  if (!rules.ParseFromString(stored)) return DataLoss("the rules for scans are damaged");
  rules.set_origin(request.origin());
  return rules;
}

absl::StatusOr<v1::ScanRules> SetScanRules(Library& library, const v1::ScanRules& rules) {
  const std::string stored = rules.SerializeAsString();
  AKIN_RETURN_IF_ERROR(CheckLength("origin", rules.origin(), kMaxOriginBytes));
  AKIN_RETURN_IF_ERROR(CheckLength("list of rules", stored, kMaxScanRulesBytes));
  const auto write = [&](CatalogueWriter& catalogue) {
    return catalogue.SaveScanRules(rules.origin(), stored);
  };
  AKIN_RETURN_IF_ERROR(library.Write(write));
  return rules;
}

}  // namespace akin
