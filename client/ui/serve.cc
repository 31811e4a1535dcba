#include "client/ui/serve.h"

#include <csignal>

#include "absl/strings/numbers.h"
#include "client/ui/routes.h"
#include "common/http.h"
#include "common/limits.h"
#include "common/text.h"

namespace akin {
namespace {

// A playlist's 1,000 tracks with long names fit.
constexpr uint64_t kMaxQuestionBytes = 32 << 20;
constexpr size_t kThreads = 16;

// Another site can make a browser send requests here, under its own name if it controls that name's
// address. Any port will do, since a tunnel may change it.
bool IsFromOwnPage(const httplib::Request& request) {
  const std::string host = request.get_header_value("Host");
  const absl::StatusOr<Address> address = Address::Parse(host);
  if (!address.ok() || !address->IsLoopback()) return false;
  if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host)
    return false;
  // An <audio> element sends no Origin. A link to the page itself is harmless.
  const std::string site = request.get_header_value("Sec-Fetch-Site");
  return site.empty() || site == "same-origin" || site == "none" ||
         (request.path == "/" && request.get_header_value("Sec-Fetch-Dest") == "document");
}

// Runs before any body is read.
httplib::Server::HandlerResponse Screen(const Owners& owners, const httplib::Request& request,
                                        httplib::Response& response) {
  const auto refuse = [&](int status, const std::string& message) {
    RangesOf(request).clear();
    response.status = status;
    response.set_content(message, "text/plain; charset=utf-8");
    return httplib::Server::HandlerResponse::Handled;
  };
  if (!IsFromAnOwner(request, owners)) {
    return refuse(403, "this page is only for " + owners.description() +
                           "; for one of your own, run `akin ui --port 0`");
  }
  if (!IsFromOwnPage(request)) return refuse(403, "only akin's own page may use this address");
  if (request.method != "GET" || !request.path.starts_with("/audio/")) RangesOf(request).clear();
  if (request.method == "GET") return httplib::Server::HandlerResponse::Unhandled;
  uint64_t bytes = 0;
  if (request.method != "POST" ||
      !absl::SimpleAtoi(request.get_header_value("Content-Length"), &bytes) ||
      request.has_header("Transfer-Encoding") || request.has_header("Content-Encoding") ||
      request.is_multipart_form_data()) {
    return refuse(400, "the page sent a malformed request");
  }
  if (request.path == kDropPath && bytes > kMaxUploadBytes)
    return refuse(413, "the file is larger than the limit of 8 GiB");
  if (request.path != kDropPath && bytes > kMaxQuestionBytes)
    return refuse(413, "the request is too large");
  return httplib::Server::HandlerResponse::Unhandled;
}

}  // namespace

absl::Status RunUi(const Client& client, const UiOptions& options) {
  AKIN_ASSIGN_OR_RETURN(const MusicFolders music, MusicFolders::Create(options.folders));
  AKIN_RETURN_IF_ERROR(client.server.Call(v1::GetInfoRequest()).status());
  Address address{"127.0.0.1", options.port};
  AKIN_ASSIGN_OR_RETURN(const Owners owners, Owners::Create(address.host));
  std::signal(SIGPIPE, SIG_IGN);

  httplib::Server http;
  http.new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
  // On a connection that stayed open, the unread body of a refused request would pass for the next.
  http.set_keep_alive_max_count(1);
  http.set_default_headers({{"Content-Security-Policy",
                             "default-src 'self'; media-src 'self' blob:; base-uri 'none'; "
                             "form-action 'none'; frame-ancestors 'none'"},
                            {"Cross-Origin-Resource-Policy", "same-origin"},
                            {"X-Content-Type-Options", "nosniff"},
                            {"Cache-Control", "no-store"}});
  http.set_pre_routing_handler(std::bind_front(Screen, std::cref(owners)));
  AddRoutes(http, client, music);
  if (const absl::Status bound = Bind(http, address); !bound.ok()) {
    return FailedPrecondition(bound.message(), " Choose another with --port");
  }
  if (options.folders.empty())
    Remark("No folder was named, so the library's tracks cannot be played.");
  Remark(absl::StrCat("Until Ctrl-C, the page is at http://", address.ToString(), "/"));
  return http.listen_after_bind() ? absl::OkStatus()
                                  : absl::InternalError("cannot accept connections");
}

}  // namespace akin
