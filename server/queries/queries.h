#pragma once

#include "akin/v1/akin.pb.h"
#include "server/library/library.h"
#include "server/library/listening.h"

// The calls of akin.proto that ask about music, without gRPC. All are thread-safe.

namespace akin {

// tracks.cc
absl::StatusOr<v1::Track> GetTrack(Library& library, const v1::GetTrackRequest& request);
absl::StatusOr<v1::ListTracksResponse> ListTracks(Library& library,
                                                  const v1::ListTracksRequest& request);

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

// similar_groups.cc
absl::StatusOr<v1::SimilarGroupsResponse> SimilarGroups(Library& library,
                                                        const v1::SimilarGroupsRequest& request);

// playlist.cc
absl::StatusOr<v1::TrackList> Playlist(Library& library, const v1::PlaylistRequest& request);

// path.cc
absl::StatusOr<v1::TrackList> Path(Library& library, const v1::PathRequest& request);

// duplicates.cc. Progress goes to `tell` at once, on the caller's thread.
absl::StatusOr<std::vector<v1::TrackList>> FindDuplicates(
    Library& library, const v1::FindDuplicatesRequest& request,
    const std::function<void(const v1::TrackList&)>& tell);

// classify.cc
absl::StatusOr<v1::Classification> Classify(Library& library, const v1::ClassifyRequest& request);
absl::StatusOr<v1::Classification> ClassifyAudio(Library& library,
                                                 const v1::ClassifyAudioRequest::Header& header,
                                                 const Upload& upload);

}  // namespace akin
