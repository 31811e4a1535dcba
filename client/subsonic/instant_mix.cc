#include "client/subsonic/instant_mix.h"

#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "client/subsonic/links.h"
#include "client/subsonic/mix_routes.h"
#include "common/http/bearer.h"
#include "common/http/http_server.h"
#include "common/http/json_api.h"
#include "common/tokens.h"

namespace akin {
namespace {

absl::StatusOr<std::vector<std::string>> PluginTokens(const std::filesystem::path& file) {
  const char* given = std::getenv("AKIN_MIX_TOKEN");
  if (file.empty() && given == nullptr)
    return InvalidArgument("give the plugin's token with --plugin-token-file or AKIN_MIX_TOKEN");
  AKIN_ASSIGN_OR_RETURN(auto tokens,
                        file.empty() ? ParseTokens(given, "AKIN_MIX_TOKEN") : ReadTokens(file));
  if (std::ranges::min(tokens, {}, &std::string::size).size() >= kMinTokenBytes) return tokens;
  return InvalidArgument("a token has fewer than ", kMinTokenBytes, " characters");
}

// The plugin knows only these failures.
int StatusForPlugin(const absl::Status& status) {
  return absl::IsInvalidArgument(status) ? 400 : absl::IsNotFound(status) ? 404 : 503;
}

void RefusePlugin(HttpCall& call, int status, absl::string_view message) {
  Remark(absl::StrCat(call.link().peer, " ", CleanText(call.path(), 100), ": ", message));
  call.Respond(status, kJsonType, "{\"error\":" + QuotedJson(message) + "}\n");
}

}  // namespace

absl::Status RunInstantMix(const Client& client, const InstantMixOptions& options) {
  AKIN_ASSIGN_OR_RETURN(const SubsonicSite site, SubsonicSite::Parse(options.server_url));
  AKIN_ASSIGN_OR_RETURN(const std::vector<std::string> tokens, PluginTokens(options.token_file));
  AKIN_ASSIGN_OR_RETURN(const Address address, Address::ParseLocal(options.listen));
  if (!address.IsLoopback() && options.tls.key.empty() && !options.allows_plain_http) {
    return FailedPrecondition(
        "refusing to listen on ", address.ToString(),
        ": beyond loopback it needs --tls-cert and --tls-key. On a network that "
        "nobody else can read, such as a container's, --plain-http does without");
  }
  // It may be started before the server is, or before the first scan.
  if (const absl::Status added = CheckIsAdded(client, site); !added.ok())
    Remark(absl::StrCat("akin: ", added.message()));

  std::signal(SIGPIPE, SIG_IGN);
  const auto answer = [&](HttpCall& call) {
    const std::string offered = call.Header("Authorization");
    if (std::ranges::none_of(tokens,
                             [&](const std::string& token) { return Bears(offered, token); })) {
      call.AddHeader("WWW-Authenticate", "Bearer");
      return RefusePlugin(call, 401, "this needs the token that `akin instant-mix` was given");
    }
    const absl::StatusOr<nlohmann::json> json = AnswerMixRoute(client, site, call);
    if (!json.ok())
      return RefusePlugin(call, StatusForPlugin(json.status()), json.status().message());
    call.Respond(200, kJsonType, json->dump() + "\n");
  };
  AKIN_ASSIGN_OR_RETURN(const auto http, HttpServer::Open(address, {.tls = options.tls}, answer));
  Remark(absl::StrCat("The plugin's URL is ", options.tls.key.empty() ? "http://" : "https://",
                      http->address().ToString()));
  while (true) pause();
}

}  // namespace akin
