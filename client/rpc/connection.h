#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "akin/v1/akin.pb.h"
#include "common/status.h"

namespace akin {

// How to reach a server. An empty path means none.
struct ConnectionOptions {
  std::string address;
  std::string token;
  std::filesystem::path token_file;
  // Any of the three files turns TLS on too. Without an authority, the system's are trusted.
  bool tls = false;
  std::filesystem::path authority;
  std::filesystem::path certificate;
  std::filesystem::path key;
  // Allows a token to travel beyond loopback without TLS.
  bool insecure = false;
};

// Whether every further call would fail in the same way: the server is gone, or refuses the token.
inline bool IsOutage(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsUnauthenticated(status);
}

// The calls of akin.proto as plain functions. They back off and try again while the server is
// overloaded. A failure to reach it or to be let in says what to do. Thread-safe.
class Connection {
 public:
  static absl::StatusOr<Connection> Create(const ConnectionOptions& options);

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
  absl::StatusOr<v1::LibraryReport> Call(const v1::CheckLibraryRequest& request) const;
  absl::StatusOr<v1::Info> Call(const v1::FinishReindexRequest& request) const;
  absl::Status Call(const v1::BackupRequest& request,
                    const std::function<void(const v1::BackupPiece&)>& visit) const;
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

  absl::StatusOr<v1::Info> Upload(const v1::RestoreRequest::Header& header,
                                  const std::filesystem::path& file) const;
  absl::StatusOr<v1::Info> Upload(const v1::StartReindexRequest::Header& header,
                                  const std::vector<std::filesystem::path>& files) const;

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

  Connection() = default;

  std::string address_;
  std::shared_ptr<const Channel> channel_;
};

}  // namespace akin
