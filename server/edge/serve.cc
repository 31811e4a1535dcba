#include "server/edge/serve.h"

#include <grpc/support/log.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <csignal>

#include "common/memory.h"
#include "common/text.h"
#include "server/edge/metrics_port.h"
#include "server/edge/service.h"

namespace akin {
namespace {

constexpr auto kDrainTime = std::chrono::seconds(10);
constexpr int kKeepaliveMs = 120'000;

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
  KeepFreedMemory();
  spdlog::set_default_logger(spdlog::stderr_color_mt("akin"));
  spdlog::set_pattern("%Y-%m-%d %T %^%l%$ %v");
  // gRPC's tracing can quote metadata, and so tokens.
  gpr_set_log_function([](gpr_log_func_args* /*entry*/) {});
  return stop_signals;
}

std::shared_ptr<grpc::ServerCredentials> CredentialsOf(const Access& access) {
  if (access.key().empty()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions tls(
      access.client_authority().empty()
          ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
          : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  tls.pem_root_certs = access.client_authority();
  tls.pem_key_cert_pairs.push_back({access.key(), access.certificate()});
  return grpc::SslServerCredentials(tls);
}

// For port 0, `address` gets the port that was taken.
absl::StatusOr<std::unique_ptr<grpc::Server>> Listen(Address& address, const Access& access,
                                                     grpc::Service& service) {
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  // Otherwise a second server would share the port without a word.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // Finds the connections whose machine has vanished.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMs);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  // With fewer, gRPC starts and ends a thread for nearly every call under load.
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, 64);
  int port = 0;
  builder.AddListeningPort(address.ToString(), CredentialsOf(access), &port);
  builder.RegisterService(&service);
  std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (server == nullptr) {
    return FailedPrecondition("cannot listen on ", address.ToString(),
                              "; is another server running there? Choose a port with --listen");
  }
  address.port = port;
  server->GetHealthCheckService()->SetServingStatus("akin.v1.Akin", true);
  return server;
}

}  // namespace

absl::Status Serve(const ServerOptions& options) {
  const sigset_t stop_signals = PrepareProcess();
  AKIN_ASSIGN_OR_RETURN(Address address, Address::ParseLocal(options.listen));
  AKIN_ASSIGN_OR_RETURN(const Access access, Access::Load(options));
  AKIN_RETURN_IF_ERROR(access.CheckMayListenOn(address));
  AKIN_ASSIGN_OR_RETURN(const Library library, Library::Open(options.database, options.models));
  AKIN_RETURN_IF_ERROR(library.Run(
      NeverCancelled, [](Library& view) { return view.Index(Role::kDefault).status(); }));

  FrontDesk desk(options, library, access);
  AKIN_RETURN_IF_ERROR(desk.additions().Run(NeverCancelled, &Decoder::Start));
  std::unique_ptr<MetricsPort> metrics;
  if (!options.metrics.empty()) {
    AKIN_ASSIGN_OR_RETURN(metrics,
                          MetricsPort::Open(options, access, [&] { return desk.ReportMetrics(); }));
    spdlog::info("metrics on {}", metrics->address().ToString());
  }
  const std::unique_ptr<grpc::Service> service = MakeService(desk);
  AKIN_ASSIGN_OR_RETURN(const std::unique_ptr<grpc::Server> server,
                        Listen(address, access, *service));
  spdlog::info("library {}", Printable(options.database.string()));
  spdlog::info("listening on {}", address.ToString());

  int signal = 0;
  sigwait(&stop_signals, &signal);
  spdlog::info("stopping");
  server->GetHealthCheckService()->Shutdown();
  server->Shutdown(std::chrono::system_clock::now() + kDrainTime);
  return absl::OkStatus();
}

}  // namespace akin
