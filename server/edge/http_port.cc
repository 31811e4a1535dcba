#include "server/edge/http_port.h"

#include <google/protobuf/descriptor.h>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "common/http/json_api.h"
#include "server/edge/http_exchange.h"
#include "server/edge/openapi.h"

namespace akin {
namespace {

// Empty for what has no scheme.
std::string HostOfOrigin(const std::string& origin) {
  const size_t end = origin.find("://");
  return end == std::string::npos ? "" : origin.substr(end + 3);
}

const Call* CallAt(const std::string& path) {
  const auto call = std::ranges::find(
      Calls(), path, [](const Call& each) { return "/v1/" + each.method->name(); });
  return call == Calls().end() ? nullptr : &*call;
}

}  // namespace

absl::StatusOr<std::unique_ptr<HttpPort>> HttpPort::Open(const ServerOptions& options,
                                                         const Access& access, FrontDesk& desk) {
  std::unique_ptr<HttpPort> port(new HttpPort(access, desk));
  for (const std::string& given : options.allowed_origins) {
    const std::string origin = absl::AsciiStrToLower(absl::StripSuffix(given, "/"));
    const std::string host = HostOfOrigin(origin);
    if (host.empty() || host.find_first_of("/* ") != std::string::npos)
      return InvalidArgument("--allow-origin: \"", given, "\" is not like https://example.org");
    port->allowed_origins_.push_back(origin);
  }
  AKIN_ASSIGN_OR_RETURN(const Address address, Address::ParseLocal(options.http));
  port->trusts_loopback_ = access.OwnersOn(address) != nullptr;
  AKIN_ASSIGN_OR_RETURN(port->server_,
                        access.OpenHttp(options.http, std::chrono::seconds(options.idle_seconds),
                                        std::bind_front(&HttpPort::Handle, port.get())));
  return port;
}

// Every call is a POST, with which a browser always sends its page's origin.
absl::Status HttpPort::CheckSite(HttpCall& http) const {
  const std::string origin = http.Header("Origin");
  const std::string host = absl::AsciiStrToLower(http.Header("Host"));
  // Another site can point a name of its own at this machine.
  if (trusts_loopback_ && !IsLoopbackHost(host) &&
      std::ranges::count(allowed_origins_, host, HostOfOrigin) == 0) {
    return absl::PermissionDeniedError(
        "a server without tokens answers only as localhost or 127.0.0.1; a proxy needs tokens");
  }
  if (origin.empty() || (HostOfOrigin(origin) == host && IsLoopbackHost(host)))
    return absl::OkStatus();
  if (std::ranges::count(allowed_origins_, origin) == 0) {
    return absl::PermissionDeniedError("a page from " + CleanText(origin, 200) +
                                       " may call only if --allow-origin names that");
  }
  http.AddHeader("Access-Control-Allow-Origin", origin);
  http.AddHeader("Access-Control-Expose-Headers", "Retry-After");
  return absl::OkStatus();
}

absl::Status HttpPort::HandleOwnPaths(HttpCall& http) const {
  const bool reads = http.method() == "GET" || http.method() == "HEAD";
  if (http.method() == "OPTIONS") {
    http.AddHeader("Access-Control-Allow-Methods", "GET, POST");
    http.AddHeader("Access-Control-Allow-Headers", "Authorization, Content-Type");
    http.AddHeader("Access-Control-Max-Age", "600");
    http.Respond(200, kJsonType, "");
  } else if (reads && http.path() == "/v1/openapi.json") {
    http.Respond(200, kJsonType, OpenApiDocument());
  } else if (reads && http.path() == "/v1/health") {
    if (!is_healthy_) return absl::UnavailableError("the database does not answer");
    http.Respond(200, kJsonType, "{\"status\":\"SERVING\"}\n");
  } else if (CallAt(http.path()) != nullptr) {
    http.AddHeader("Allow", "POST");
    return InvalidArgument("a call needs POST, as `curl -X POST` sends it");
  } else {
    return NotFound("there is no such call; GET /v1/openapi.json lists them");
  }
  return absl::OkStatus();
}

void HttpPort::Handle(HttpCall& http) const {
  http.AddHeader("Cache-Control", "no-store");
  absl::Status verdict = CheckSite(http);
  const Call* call = http.method() == "POST" ? CallAt(http.path()) : nullptr;
  if (call == nullptr) {
    if (verdict.ok()) verdict = HandleOwnPaths(http);
    if (!verdict.ok()) RespondWithError(http, verdict);
    return;
  }
  verdict.Update(access_.VerdictOn(http.link()));
  const std::string authorization = http.Header("Authorization");
  HttpExchange exchange(*call, http);
  exchange.Finish(
      desk_.Answer(*call, {"http:" + http.link().peer, authorization, verdict}, exchange));
}

}  // namespace akin
