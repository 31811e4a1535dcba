#pragma once

#include "akin/v1/akin.pb.h"
#include "server/library.h"
#include "server/listening.h"

// The calls of akin.proto, which documents them, without gRPC. All are thread-safe.

namespace akin {

// intake.cc
absl::StatusOr<v1::AddResponse> Add(Library& library, const v1::AddRequest::Header& header,
                                    const Upload& upload);

// tracks.cc
absl::StatusOr<v1::Track> GetTrack(Library& library, const v1::GetTrackRequest& request);
absl::StatusOr<v1::ListTracksResponse> ListTracks(Library& library,
                                                  const v1::ListTracksRequest& request);
absl::StatusOr<v1::DeleteTracksResponse> DeleteTracks(Library& library,
                                                      const v1::DeleteTracksRequest& request);
absl::StatusOr<v1::Info> GetInfo(Library& library, const v1::GetInfoRequest& request);

// similar.cc
absl::StatusOr<v1::SimilarResponse> Similar(Library& library, const v1::SimilarRequest& request);
absl::StatusOr<v1::SimilarResponse> SimilarToAudio(Library& library,
                                                   const v1::SimilarToAudioRequest::Header& header,
                                                   const Upload& upload);
absl::StatusOr<v1::Description> Describe(Library& library,
                                         const v1::DescribeRequest::Header& header,
                                         const Upload& upload);

// classify.cc
absl::StatusOr<v1::Classification> Classify(Library& library, const v1::ClassifyRequest& request);
absl::StatusOr<v1::Classification> ClassifyAudio(Library& library,
                                                 const v1::ClassifyAudioRequest::Header& header,
                                                 const Upload& upload);

}  // namespace akin
