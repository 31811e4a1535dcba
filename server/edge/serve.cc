#include "server/edge/serve.h"

#include <grpc/support/log.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <csignal>

#include "common/text.h"
#include "server/edge/grpc_port.h"
#include "server/edge/http_port.h"
#include "server/edge/metrics_port.h"
#include "server/library/caretaker.h"
#include "server/library/model_advice.h"

namespace akin {
namespace {

constexpr auto kDrainTime = std::chrono::seconds(10);

// Returns the signals that stop the server, which are blocked from now on.
sigset_t PrepareProcess() {
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGINT);
  sigaddset(&stop_signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
  // A closed log or a file size limit must fail a write, not end the server.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // Connections, uploads and readers of the database each take descriptors.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  spdlog::set_default_logger(spdlog::stderr_color_mt("akin"));
  spdlog::set_pattern("%Y-%m-%d %T %^%l%$ %v");
  // gRPC's tracing can quote metadata, and so tokens.
  gpr_set_log_function([](gpr_log_func_args* /*entry*/) {});
  return stop_signals;
}

// Has the health check follow a shared catalogue. It fails once this release can no longer use
// that.
absl::Status WatchUntilStopped(const Library& library, const sigset_t& stop_signals,
                               const std::function<void(bool)>& set_healthy) {
  constexpr timespec kPause = {.tv_sec = 0, .tv_nsec = 500'000'000};
  const Catalogue& catalogue = *library.home().catalogue;
  bool was_healthy = true;
  while (sigtimedwait(&stop_signals, nullptr, catalogue.is_shared() ? &kPause : nullptr) < 0) {
    Damage damage;
    const absl::Status status = catalogue.Read(damage, NeverCancelled).status();
    if (absl::IsFailedPrecondition(status)) return WithContext(status, library.home().name);
    if (std::exchange(was_healthy, status.ok()) == status.ok()) continue;
    set_healthy(status.ok());
    status.ok() ? spdlog::info("the database is back")
                : spdlog::error("{}", Printable(status.message()));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Serve(const ServerOptions& options) {
  const sigset_t stop_signals = PrepareProcess();
  AKIN_ASSIGN_OR_RETURN(const Address address, Address::ParseLocal(options.listen));
  AKIN_ASSIGN_OR_RETURN(const Access access, Access::Load(options));
  AKIN_RETURN_IF_ERROR(access.CheckMayListenOn(address));
  AKIN_ASSIGN_OR_RETURN(const Library library,
                        Library::Open(options.database, options.models, options.cache));
  AKIN_RETURN_IF_ERROR(library.Run(NeverCancelled, [](Library& view) {
    if (const std::string advice = ModelAdvice(view.analyser().models()); !advice.empty()) {
      spdlog::info("{}", advice);
    }
    return absl::OkStatus();
  }));
  const Caretaker caretaker(library);

  FrontDesk desk(options, library, access);
  AKIN_RETURN_IF_ERROR(desk.PoolOf(Queue::kAdditions).Run(NeverCancelled, &Decoder::Start));
  std::unique_ptr<HttpServer> metrics;
  if (!options.metrics.empty()) {
    AKIN_ASSIGN_OR_RETURN(metrics, OpenMetricsPort(options, access, desk));
    spdlog::info("metrics on {}", metrics->address().ToString());
  }
  std::unique_ptr<HttpPort> http;
  if (!options.http.empty()) {
    AKIN_ASSIGN_OR_RETURN(http, HttpPort::Open(options, access, desk));
    spdlog::info("HTTP on {}", http->address().ToString());
  }
  AKIN_ASSIGN_OR_RETURN(const auto port, GrpcPort::Open(address, access, desk));
  spdlog::info("library {}", Printable(library.home().name));
  if (const Owners* owners = access.OwnersOn(address))
    spdlog::info("serving only {}", Printable(owners->description()));
  spdlog::info("listening on {}", port->address().ToString());

  absl::Status reason = WatchUntilStopped(library, stop_signals, [&](bool is_healthy) {
    port->SetHealthy(is_healthy);
    if (http != nullptr) http->SetHealthy(is_healthy);
  });
  spdlog::info("stopping");
  const std::jthread beside([&] {
    if (http != nullptr) http->Close(kDrainTime);
  });
  port->Close(kDrainTime);
  return reason;
}

}  // namespace akin
