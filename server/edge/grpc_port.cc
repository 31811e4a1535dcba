#include "server/edge/grpc_port.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <spdlog/spdlog.h>

#include "common/limits.h"
#include "common/sockets.h"
#include "common/text.h"
#include "server/edge/service.h"

namespace akin {
namespace {

constexpr int kKeepaliveMs = 120'000;
// Half the ten seconds that docs/api.md allows between a client's pings.
constexpr int kLeastPingGapMs = 5000;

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

absl::Status CannotListenOn(const Address& address) {
  return FailedPrecondition("cannot listen on ", address.ToString(),
                            "; is another server running there? Choose a port with --listen");
}

}  // namespace

class GrpcPort::Server {
 public:
  Server(FrontDesk& desk, absl::Status verdict) : service_(MakeService(desk, std::move(verdict))) {
    // Otherwise a second server would share the port without a word.
    builder_.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    // Finds the connections whose machine has vanished.
    builder_.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMs);
    builder_.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
    // By default, gRPC hangs up on a client that pings more than once in five minutes.
    builder_.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                                kLeastPingGapMs);
    builder_.SetMaxReceiveMessageSize(kMaxRequestBytes);
    // With fewer, gRPC starts and ends a thread for nearly every call under load.
    builder_.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, 64);
    builder_.RegisterService(service_.get());
  }

  // For port 0, `address` gets the port that was taken.
  absl::Status StartListening(Address& address, const Access& access) {
    int port = 0;
    builder_.AddListeningPort(address.ToString(), CredentialsOf(access), &port);
    if (!Start()) return CannotListenOn(address);
    address.port = port;
    return absl::OkStatus();
  }

  // It then has only the connections that Take gives it.
  absl::Status StartWithoutPort(const Access& access) {
    acceptor_ = builder_.experimental().AddExternalConnectionAcceptor(
        grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD,
        CredentialsOf(access));
    return Start() ? absl::OkStatus() : absl::InternalError("gRPC does not start");
  }

  void Take(int socket) {
    grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection;
    connection.fd = socket;
    acceptor_->HandleNewConnection(&connection);
  }

  void SetHealthy(bool is_healthy) {
    server_->GetHealthCheckService()->SetServingStatus(is_healthy);
  }

  void Stop(std::chrono::seconds patience) {
    server_->GetHealthCheckService()->Shutdown();
    server_->Shutdown(std::chrono::system_clock::now() + patience);
  }

 private:
  bool Start() {
    server_ = builder_.BuildAndStart();
    if (server_ == nullptr) return false;
    server_->GetHealthCheckService()->SetServingStatus("akin.v1.Akin", true);
    return true;
  }

  const std::unique_ptr<grpc::Service> service_;
  grpc::ServerBuilder builder_;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor_;
  std::unique_ptr<grpc::Server> server_;
};

GrpcPort::GrpcPort(Address address) : address_(std::move(address)) {}
GrpcPort::~GrpcPort() = default;

absl::StatusOr<std::unique_ptr<GrpcPort>> GrpcPort::Open(const Address& address,
                                                         const Access& access, FrontDesk& desk) {
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  std::unique_ptr<GrpcPort> port(new GrpcPort(address));
  const Owners* owners = access.OwnersOn(address);
  AKIN_RETURN_IF_ERROR(owners == nullptr ? port->OpenToAll(access, desk)
                                         : port->OpenToOwners(*owners, access, desk));
  return port;
}

absl::Status GrpcPort::OpenToAll(const Access& access, FrontDesk& desk) {
  server_ = std::make_unique<Server>(desk, absl::OkStatus());
  return server_->StartListening(address_, access);
}

absl::Status GrpcPort::OpenToOwners(const Owners& owners, const Access& access, FrontDesk& desk) {
  absl::StatusOr<UniqueFd> listener = ListenOn(address_);
  if (!listener.ok()) return CannotListenOn(address_);
  server_ = std::make_unique<Server>(desk, absl::OkStatus());
  refuser_ = std::make_unique<Server>(desk, NotAnOwner(owners));
  AKIN_RETURN_IF_ERROR(server_->StartWithoutPort(access));
  AKIN_RETURN_IF_ERROR(refuser_->StartWithoutPort(access));
  const auto hand_over = [this](int socket, const absl::Status& verdict) {
    if (!verdict.ok())
      spdlog::info("refusing the calls of a connection: {}", Printable(verdict.message()));
    (verdict.ok() ? server_ : refuser_)->Take(socket);
  };
  door_ = std::make_unique<Door>(*std::move(listener), &owners, hand_over);
  return absl::OkStatus();
}

void GrpcPort::SetHealthy(bool is_healthy) { server_->SetHealthy(is_healthy); }

void GrpcPort::Close(std::chrono::seconds patience) {
  door_.reset();
  if (refuser_ != nullptr) refuser_->Stop(std::chrono::seconds(0));
  server_->Stop(patience);
}

}  // namespace akin
