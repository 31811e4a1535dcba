#include "server/serve.h"

#include <arpa/inet.h>
#include <grpc/support/log.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <csignal>

#include "absl/strings/numbers.h"
#include "common/text.h"
#include "server/service.h"

namespace akin {
namespace {

constexpr auto kDrainTime = std::chrono::seconds(10);

// The host of a HOST:PORT that only this machine can reach.
absl::StatusOr<std::string> LoopbackHost(const std::string& address) {
  const size_t colon = address.rfind(':');
  uint32_t port = 0;
  if (colon == std::string::npos || !absl::SimpleAtoi(address.substr(colon + 1), &port) ||
      port > 65535) {
    return InvalidArgument("--listen needs HOST:PORT, not ", address);
  }
  const std::string host = address.substr(0, colon);
  // gRPC starts if any address of a name is free, so a name could share its port with another
  // server.
  if (host == "localhost") return "127.0.0.1";
  in_addr ipv4{};
  if (host == "[::1]" ||
      (inet_pton(AF_INET, host.c_str(), &ipv4) == 1 && ntohl(ipv4.s_addr) >> 24 == 127)) {
    return host;
  }
  return InvalidArgument("refusing to listen on ", address,
                         ": the service has no access control, so it serves loopback only");
}

}  // namespace

absl::Status Serve(const ServerOptions& options) {
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGINT);
  sigaddset(&stop_signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
  spdlog::set_default_logger(spdlog::stderr_color_mt("akin"));
  spdlog::set_pattern("%Y-%m-%d %T %^%l%$ %v");
  gpr_set_log_function([](gpr_log_func_args* entry) { spdlog::debug("gRPC: {}", entry->message); });

  AKIN_ASSIGN_OR_RETURN(const std::string host, LoopbackHost(options.listen));
  AKIN_ASSIGN_OR_RETURN(const auto library, Library::Open(options.database, options.models));
  // Beside the database rather than in /tmp, which is often memory.
  const auto service = MakeService(
      *library, std::filesystem::absolute(options.database).parent_path(), options.analysis_slots);

  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  // Otherwise a second server would share the port without a word.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  int port = 0;
  builder.AddListeningPort(host + options.listen.substr(options.listen.rfind(':')),
                           grpc::InsecureServerCredentials(), &port);
  builder.RegisterService(service.get());
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (server == nullptr) {
    return FailedPrecondition("cannot listen on ", options.listen,
                              "; is another server running there? Choose a port with --listen");
  }
  server->GetHealthCheckService()->SetServingStatus("akin.v1.Akin", true);
  spdlog::info("library {}", Printable(options.database.string()));
  spdlog::info("listening on {}:{}", host, port);

  int signal = 0;
  sigwait(&stop_signals, &signal);
  spdlog::info("stopping");
  server->GetHealthCheckService()->Shutdown();
  server->Shutdown(std::chrono::system_clock::now() + kDrainTime);
  return absl::OkStatus();
}

}  // namespace akin
