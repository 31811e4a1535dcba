#pragma once

#include <atomic>

#include "server/edge/front_desk.h"

namespace akin {

// Serves the calls as JSON over HTTP, with their OpenAPI description and a health check.
class HttpPort {
 public:
  // `access` and `desk` must outlive it.
  static absl::StatusOr<std::unique_ptr<HttpPort>> Open(const ServerOptions& options,
                                                        const Access& access, FrontDesk& desk);

  const Address& address() const { return server_->address(); }

  void SetHealthy(bool is_healthy) { is_healthy_ = is_healthy; }
  void Close(std::chrono::seconds patience) { server_->Close(patience); }

 private:
  HttpPort(const Access& access, FrontDesk& desk) : access_(access), desk_(desk) {}

  void Handle(HttpCall& http) const;
  absl::Status HandleOwnPaths(HttpCall& http) const;
  // PERMISSION_DENIED if a browser may be calling for a page whose origin is not listed.
  absl::Status CheckSite(HttpCall& http) const;

  const Access& access_;
  FrontDesk& desk_;
  std::vector<std::string> allowed_origins_;
  // Nothing but being on this machine then shows that a caller may ask.
  bool trusts_loopback_ = false;
  std::atomic<bool> is_healthy_ = true;
  std::unique_ptr<HttpServer> server_;
};

}  // namespace akin
