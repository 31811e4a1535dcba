#pragma once

#include <functional>

#include "client/rpc/client.h"

namespace akin {

// Asks `count` queries of Similar, as many at a call as fit, and gives `take` the outcome of each
// in turn. That of one which could not be made is its failure. It fails only if a whole call does.
absl::Status AskEach(
    const Client& client, int count,
    const std::function<absl::StatusOr<v1::SimilarRequest>(int)>& query_of,
    const std::function<void(int, const absl::StatusOr<v1::SimilarResponse>&)>& take);

}  // namespace akin
