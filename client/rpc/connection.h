#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "akin/v1/akin.calls.h"
#include "client/rpc/shared_folders.h"
#include "common/status.h"

namespace akin {

// How to reach a server. An empty path means none.
struct ConnectionOptions {
  // Of one, or with commas between those of several that share a library.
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
  // A call fails once the server has shown no sign of life for this long.
  std::chrono::milliseconds patience = std::chrono::seconds(40);
  // Filters and tracks are translated by these.
  SharedFolders shared_folders = {};
};

// Whether every further call would fail in the same way: the server is gone, or refuses the caller.
inline bool IsOutage(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsUnauthenticated(status);
}

// The calls of akin.proto as plain functions, each chosen by the type of its request. They back off
// and try again while the server is overloaded. A failure to reach it or to be let in says what to
// do. Thread-safe.
class Connection {
 public:
  template <typename Request>
  using ResponseTo = typename v1::CallOf<Request>::Response;

  static absl::StatusOr<Connection> Create(const ConnectionOptions& options);

  const std::string& address() const { return address_; }
  int server_count() const { return server_count_; }
  const SharedFolders& shared_folders() const { return shared_folders_; }

  template <typename Request>
  absl::StatusOr<ResponseTo<Request>> Call(const Request& request) const {
    static_assert(v1::CallOf<Request>::kKind == v1::CallKind::kUnary);
    ResponseTo<Request> response;
    AKIN_RETURN_IF_ERROR(Ask(*v1::MethodOf<Request>(), request, response));
    return response;
  }

  // For a call that answers with a stream.
  template <typename Request>
  absl::Status Call(const Request& request,
                    const std::function<void(const ResponseTo<Request>&)>& visit) const {
    static_assert(v1::CallOf<Request>::kKind == v1::CallKind::kDownload);
    ResponseTo<Request> piece;
    return Download(*v1::MethodOf<Request>(), request, piece, [&] { visit(piece); });
  }

  // These stream the files, one after another, behind the header.
  template <typename Header>
  absl::StatusOr<ResponseTo<Header>> Upload(const Header& header,
                                            const std::vector<std::filesystem::path>& files) const {
    static_assert(v1::CallOf<Header>::kKind == v1::CallKind::kUpload);
    ResponseTo<Header> response;
    AKIN_RETURN_IF_ERROR(Send(*v1::MethodOf<Header>(), header, files, Sending::kBytes, response));
    return response;
  }
  template <typename Header>
  absl::StatusOr<ResponseTo<Header>> Upload(const Header& header,
                                            const std::filesystem::path& file) const {
    return Upload(header, std::vector{file});
  }
  // As Upload, but it lends the open file to a server of this user and machine. The header must
  // state the size.
  absl::StatusOr<v1::AddResponse> Add(const v1::AddRequest::Header& header,
                                      const std::filesystem::path& file) const;

  // The distinct texts, up to 100, by which responses have said that they are not whole, since this
  // was last called on any copy of the connection.
  std::vector<std::string> TakeDamage() const;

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
  enum class Sending { kBytes, kLoanIfNear };
  using Message = google::protobuf::Message;
  using Method = google::protobuf::MethodDescriptor;

  Connection() = default;

  absl::Status Ask(const Method& method, const Message& request, Message& response) const;
  absl::Status Download(const Method& method, const Message& request, Message& piece,
                        const std::function<void()>& visit) const;
  absl::Status Send(const Method& method, const Message& header,
                    const std::vector<std::filesystem::path>& paths, Sending sending,
                    Message& response) const;

  // A translated copy.
  std::unique_ptr<Message> ForLibrary(const Message& request) const;
  void Receive(Message& response) const;

  std::string address_;
  int server_count_ = 0;
  SharedFolders shared_folders_;
  std::shared_ptr<Channel> channel_;
};

}  // namespace akin
