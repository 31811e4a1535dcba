#include "server/edge/metrics_port.h"

#include "common/http.h"

namespace akin {

MetricsPort::MetricsPort() = default;

absl::StatusOr<std::unique_ptr<MetricsPort>> MetricsPort::Open(
    const ServerOptions& options, const Access& access, std::function<std::string()> report) {
  std::unique_ptr<MetricsPort> port(new MetricsPort);
  AKIN_ASSIGN_OR_RETURN(port->address_, Address::ParseLocal(options.metrics));
  AKIN_RETURN_IF_ERROR(access.CheckMayListenOn(port->address_));
  if (options.key.empty()) {
    port->server_ = std::make_unique<httplib::Server>();
  } else {
    port->server_ = std::make_unique<httplib::SSLServer>(
        options.certificate.c_str(), options.key.c_str(),
        options.client_authority.empty() ? nullptr : options.client_authority.c_str());
  }
  httplib::Server& server = *port->server_;
  const Owners* owners = access.OwnersOn(port->address_);
  server.set_keep_alive_max_count(1);
  // Everything is answered before routing, which is where a request's body would be read.
  server.set_pre_routing_handler([&access, owners, report = std::move(report)](
                                     const httplib::Request& request, httplib::Response& response) {
    RangesOf(request).clear();
    if (owners != nullptr && !IsFromAnOwner(request, *owners)) {
      response.status = 403;
      response.set_content(absl::StrCat(NotAnOwner(*owners).message(), "\n"),
                           "text/plain; charset=utf-8");
    } else if (access.RightOf(request.get_header_value("Authorization")) == Right::kNone) {
      response.status = 401;
      response.set_header("WWW-Authenticate", "Bearer");
    } else if (request.method != "GET" || request.path != "/metrics") {
      response.status = 404;
    } else {
      response.status = 200;
      response.set_content(report(), "text/plain; version=0.0.4");
    }
    return httplib::Server::HandlerResponse::Handled;
  });
  AKIN_RETURN_IF_ERROR(Bind(server, port->address_));
  port->thread_ = ServeInBackground(server);
  return port;
}

MetricsPort::~MetricsPort() {
  if (!thread_.joinable()) return;
  server_->stop();
  thread_.join();
}

}  // namespace akin
