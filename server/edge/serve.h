#pragma once

#include "common/status.h"
#include "server/edge/options.h"

namespace akin {

// Serves until SIGINT or SIGTERM, then lets running calls finish for a few seconds. Call it before
// starting any thread, since it blocks those signals.
absl::Status Serve(const ServerOptions& options);

}  // namespace akin
