#pragma once

#include <functional>
#include <memory>
#include <thread>

#include "server/edge/access.h"

namespace httplib {
class Server;
}

namespace akin {

// Answers GET /metrics for as long as it lives, to the same callers as the service.
class MetricsPort {
 public:
  // `access` must outlive it.
  static absl::StatusOr<std::unique_ptr<MetricsPort>> Open(const ServerOptions& options,
                                                           const Access& access,
                                                           std::function<std::string()> report);
  ~MetricsPort();

  const Address& address() const { return address_; }

 private:
  MetricsPort();

  Address address_;
  std::unique_ptr<httplib::Server> server_;
  std::thread thread_;
};

}  // namespace akin
