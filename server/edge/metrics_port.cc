#include "server/edge/metrics_port.h"

#include "common/http/json_api.h"

namespace akin {

absl::StatusOr<std::unique_ptr<HttpServer>> OpenMetricsPort(const ServerOptions& options,
                                                            const Access& access, FrontDesk& desk) {
  const auto answer = [&access, &desk](HttpCall& call) {
    absl::Status refusal = access.VerdictOn(call.link());
    refusal.Update(access.Check("metrics", Right::kRead, call.Header("Authorization")));
    if (call.method() != "GET" || call.path() != "/metrics")
      refusal.Update(NotFound("this port has only GET /metrics"));
    if (!refusal.ok()) return RespondWithError(call, refusal);
    call.Respond(200, "text/plain; version=0.0.4", desk.ReportMetrics());
  };
  return access.OpenHttp(options.metrics, std::chrono::seconds(options.idle_seconds), answer);
}

}  // namespace akin
