#include "client/ui/serve.h"

#include <unistd.h>

#include <csignal>

#include "client/ui/routes.h"
#include "common/http/http_server.h"
#include "common/http/json_api.h"

namespace akin {
namespace {

// A paused player stops taking its song's bytes.
constexpr auto kPagePatience = std::chrono::minutes(10);

// Another site can make a browser send requests here, under its own name if it controls that name's
// address. Any port will do, since a tunnel may change it.
bool IsFromOwnPage(const HttpCall& call) {
  const std::string host = call.Header("Host");
  const std::string origin = call.Header("Origin");
  if (!IsLoopbackHost(host) || (!origin.empty() && origin != "http://" + host)) return false;
  // An <audio> element sends no Origin. A link to the page itself is harmless.
  const std::string site = call.Header("Sec-Fetch-Site");
  return site.empty() || site == "same-origin" || site == "none" ||
         (call.path() == "/" && call.Header("Sec-Fetch-Dest") == "document");
}

absl::Status Screen(const Owners& owners, const HttpCall& call) {
  if (!call.link().is_owners) {
    return absl::PermissionDeniedError("this page is only for " + owners.description() +
                                       "; for one of your own, run `akin ui --port 0`");
  }
  if (IsFromOwnPage(call)) return absl::OkStatus();
  return absl::PermissionDeniedError("only akin's own page may use this address");
}

}  // namespace

absl::Status RunUi(const Client& client, const UiOptions& options) {
  AKIN_ASSIGN_OR_RETURN(const MusicFolders music, MusicFolders::Create(options.folders));
  AKIN_RETURN_IF_ERROR(client.server.Call(v1::GetInfoRequest()).status());
  const Address address{"127.0.0.1", options.port};
  AKIN_ASSIGN_OR_RETURN(const Owners owners, Owners::Create(address.host));
  std::signal(SIGPIPE, SIG_IGN);

  Routes routes(client, music);
  const auto answer = [&](HttpCall& call) {
    call.AddHeader("Content-Security-Policy",
                   "default-src 'self'; media-src 'self' blob:; base-uri 'none'; "
                   "form-action 'none'; frame-ancestors 'none'");
    call.AddHeader("Cross-Origin-Resource-Policy", "same-origin");
    call.AddHeader("Cache-Control", "no-store");
    absl::Status status = Screen(owners, call);
    if (status.ok()) status = routes.Answer(call);
    if (!status.ok()) RespondWithError(call, status);
  };
  const auto http = HttpServer::Open(address, {&owners, {}, kPagePatience}, answer);
  if (!http.ok()) return FailedPrecondition(http.status().message(), " Choose another with --port");
  if (options.folders.empty())
    Remark("No folder was named, so the library's tracks cannot be played.");
  Remark(absl::StrCat("Until Ctrl-C, the page is at http://", (*http)->address().ToString(), "/"));
  while (true) pause();
}

}  // namespace akin
