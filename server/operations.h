#pragma once

#include "akin/v1/akin.pb.h"
#include "server/library.h"
#include "server/listening.h"

// The calls of akin.proto, which documents them, without gRPC. All are thread-safe.

namespace akin {

// intake.cc
absl::StatusOr<v1::AddResponse> Add(Library& library, const v1::AddRequest::Header& header,
                                    const Upload& upload);

// sources.cc
absl::StatusOr<v1::CheckSourcesResponse> CheckSources(Library& library,
                                                      const v1::CheckSourcesRequest& request);
absl::StatusOr<v1::ListSourcesResponse> ListSources(Library& library,
                                                    const v1::ListSourcesRequest& request);
absl::StatusOr<v1::DeleteTracksResponse> DeleteSources(Library& library,
                                                       const v1::DeleteSourcesRequest& request);

// tracks.cc
absl::StatusOr<v1::EditTagsResponse> EditTags(Library& library, const v1::EditTagsRequest& request);
absl::StatusOr<v1::Track> GetTrack(Library& library, const v1::GetTrackRequest& request);
absl::StatusOr<v1::ListTracksResponse> ListTracks(Library& library,
                                                  const v1::ListTracksRequest& request);
absl::StatusOr<v1::DeleteTracksResponse> DeleteTracks(Library& library,
                                                      const v1::DeleteTracksRequest& request);

// upkeep.cc
absl::StatusOr<v1::Info> GetInfo(Library& library, const v1::GetInfoRequest& request);
absl::StatusOr<v1::LibraryReport> CheckLibrary(Library& library,
                                               const v1::CheckLibraryRequest& request);
// The copy has no name, and vanishes when it is closed.
absl::StatusOr<UniqueFd> Backup(Library& library);
// `file` is changed.
absl::StatusOr<v1::Info> Restore(Library& library, const v1::RestoreRequest::Header& header,
                                 const std::filesystem::path& file);

// reindex.cc
absl::StatusOr<v1::Info> StartReindex(Library& library,
                                      const v1::StartReindexRequest::Header& header,
                                      const std::string& data);
absl::StatusOr<v1::Info> FinishReindex(Library& library, const v1::FinishReindexRequest& request);

// similar.cc
absl::StatusOr<v1::SimilarResponse> Similar(Library& library, const v1::SimilarRequest& request);
absl::StatusOr<v1::SimilarBatchResponse> SimilarBatch(Library& library,
                                                      const v1::SimilarBatchRequest& request);
absl::StatusOr<v1::SimilarResponse> SimilarToAudio(Library& library,
                                                   const v1::SimilarToAudioRequest::Header& header,
                                                   const Upload& upload);
absl::StatusOr<v1::Description> Describe(Library& library,
                                         const v1::DescribeRequest::Header& header,
                                         const Upload& upload);

// playlist.cc
absl::StatusOr<v1::TrackList> Playlist(Library& library, const v1::PlaylistRequest& request);

// path.cc
absl::StatusOr<v1::TrackList> Path(Library& library, const v1::PathRequest& request);

// duplicates.cc
absl::StatusOr<std::vector<v1::TrackList>> FindDuplicates(Library& library,
                                                          const v1::FindDuplicatesRequest& request);

// classify.cc
absl::StatusOr<v1::Classification> Classify(Library& library, const v1::ClassifyRequest& request);
absl::StatusOr<v1::Classification> ClassifyAudio(Library& library,
                                                 const v1::ClassifyAudioRequest::Header& header,
                                                 const Upload& upload);

}  // namespace akin
