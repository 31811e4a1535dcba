#pragma once

#include "common/http/http_call.h"
#include "common/json.h"

// How the calls of akin.proto look over HTTP: see docs/api.md.

namespace akin {

inline constexpr char kJsonType[] = "application/json";

// As in Google's API design guide.
int HttpStatusOf(absl::StatusCode code);
std::string ErrorJson(const absl::Status& status);
// With the headers that tell how to go on.
void RespondWithError(HttpCall& call, const absl::Status& status);

// Sets fields by their paths, as in `source.uri=x` or `labels.region=de`. A repeated field takes
// a parameter for each value, and a message may be given whole, as JSON.
absl::Status SetFromQuery(const HttpCall::Query& query, google::protobuf::Message& message);

// From the body, which may be empty and begins with `start`.
absl::Status ReadJsonBody(HttpCall& call, google::protobuf::Message& request,
                          std::string start = "");

// Whether a Host header names this machine in a way that no other site can take over.
bool IsLoopbackHost(const std::string& host);

}  // namespace akin
