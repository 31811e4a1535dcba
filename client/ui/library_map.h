#pragma once

#include "client/rpc/connection.h"

namespace akin {

// The library as map.js draws it, in JSON. Of more than 100,000 tracks it shows an even sample.
absl::StatusOr<std::string> LibraryMap(const Connection& server);

}  // namespace akin
