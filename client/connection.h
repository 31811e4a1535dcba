#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "akin/v1/akin.pb.h"
#include "common/status.h"

namespace akin {

// The calls of akin.proto as plain functions. A server that cannot be reached is UNAVAILABLE, with
// a message that says how to start one. Thread-safe.
class Connection {
 public:
  explicit Connection(const std::string& address);
  ~Connection();

  const std::string& address() const { return address_; }

  absl::StatusOr<v1::Track> Call(const v1::GetTrackRequest& request) const;
  absl::StatusOr<v1::ListTracksResponse> Call(const v1::ListTracksRequest& request) const;
  absl::StatusOr<v1::DeleteTracksResponse> Call(const v1::DeleteTracksRequest& request) const;
  absl::StatusOr<v1::SimilarResponse> Call(const v1::SimilarRequest& request) const;
  absl::StatusOr<v1::Classification> Call(const v1::ClassifyRequest& request) const;
  absl::StatusOr<v1::CheckSourcesResponse> Call(const v1::CheckSourcesRequest& request) const;
  absl::StatusOr<v1::ListSourcesResponse> Call(const v1::ListSourcesRequest& request) const;
  absl::StatusOr<v1::DeleteTracksResponse> Call(const v1::DeleteSourcesRequest& request) const;
  absl::StatusOr<v1::EditTagsResponse> Call(const v1::EditTagsRequest& request) const;
  absl::StatusOr<v1::SimilarBatchResponse> Call(const v1::SimilarBatchRequest& request) const;
  absl::StatusOr<v1::TrackList> Call(const v1::PlaylistRequest& request) const;
  absl::StatusOr<v1::TrackList> Call(const v1::PathRequest& request) const;
  absl::StatusOr<v1::Info> Call(const v1::GetInfoRequest& request) const;
  absl::Status Call(const v1::FindDuplicatesRequest& request,
                    const std::function<void(const v1::TrackList&)>& visit) const;

  // These stream `file` after the header.
  absl::StatusOr<v1::AddResponse> Upload(const v1::AddRequest::Header& header,
                                         const std::filesystem::path& file) const;
  absl::StatusOr<v1::Description> Upload(const v1::DescribeRequest::Header& header,
                                         const std::filesystem::path& file) const;
  absl::StatusOr<v1::SimilarResponse> Upload(const v1::SimilarToAudioRequest::Header& header,
                                             const std::filesystem::path& file) const;
  absl::StatusOr<v1::Classification> Upload(const v1::ClassifyAudioRequest::Header& header,
                                            const std::filesystem::path& file) const;

  // Calls `visit` with each page of a request that has page tokens, until it fails.
  template <typename Request, typename Visit>
  absl::Status ForEachPage(Request request, const Visit& visit) const {
    request.set_page_size(1000);
    do {
      AKIN_ASSIGN_OR_RETURN(const auto page, Call(request));
      AKIN_RETURN_IF_ERROR(visit(page));
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    return absl::OkStatus();
  }

 private:
  class Channel;

  const std::string address_;
  const std::unique_ptr<Channel> channel_;
};

}  // namespace akin
