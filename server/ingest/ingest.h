#pragma once

#include "akin/v1/akin.pb.h"
#include "server/library/library.h"
#include "server/library/listening.h"

// The calls of akin.proto that keep the library current, without gRPC. All are thread-safe.

namespace akin {

// Rises when a release reads files' tags or times better, so that each is sent once more.
inline constexpr int kSurveyVersion = 2;

// intake.cc
absl::StatusOr<v1::AddResponse> Add(Library& library, const v1::AddRequest::Header& header,
                                    const Upload& upload);

// sources.cc
absl::StatusOr<v1::CheckSourcesResponse> CheckSources(Library& library,
                                                      const v1::CheckSourcesRequest& request);
absl::StatusOr<v1::ListSourcesResponse> ListSources(Library& library,
                                                    const v1::ListSourcesRequest& request);
absl::StatusOr<v1::MarkSourcesResponse> MarkSources(Library& library,
                                                    const v1::MarkSourcesRequest& request);
absl::StatusOr<v1::DeleteTracksResponse> DeleteSources(Library& library,
                                                       const v1::DeleteSourcesRequest& request);
absl::StatusOr<v1::MoveSourcesResponse> MoveSources(Library& library,
                                                    const v1::MoveSourcesRequest& request);
absl::StatusOr<v1::ScanRules> GetScanRules(Library& library,
                                           const v1::GetScanRulesRequest& request);
absl::StatusOr<v1::ScanRules> SetScanRules(Library& library, const v1::ScanRules& rules);

// edits.cc
absl::StatusOr<v1::EditTagsResponse> EditTags(Library& library, const v1::EditTagsRequest& request);
absl::StatusOr<v1::DeleteTracksResponse> DeleteTracks(Library& library,
                                                      const v1::DeleteTracksRequest& request);

}  // namespace akin
