#pragma once

#include "server/edge/front_desk.h"

namespace akin {

// Answers GET /metrics, to the same callers as the service. Both must outlive it.
absl::StatusOr<std::unique_ptr<HttpServer>> OpenMetricsPort(const ServerOptions& options,
                                                            const Access& access, FrontDesk& desk);

}  // namespace akin
