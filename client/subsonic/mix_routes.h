#pragma once

#include <nlohmann/json_fwd.hpp>

#include "client/rpc/client.h"
#include "client/subsonic/site.h"
#include "common/http/http_call.h"

namespace akin {

// The answer to one of the routes that Navidrome's AudioMuse-AI plugin calls, in the ids of `site`.
// INVALID_ARGUMENT is for a wrong call, and NOT_FOUND for an unknown route or seed, or no result.
absl::StatusOr<nlohmann::json> AnswerMixRoute(const Client& client, const SubsonicSite& site,
                                              const HttpCall& call);

}  // namespace akin
