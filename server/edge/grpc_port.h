#pragma once

#include <chrono>
#include <memory>

#include "common/door.h"
#include "server/edge/front_desk.h"

namespace akin {

// Serves the calls, health checks and reflection over gRPC.
class GrpcPort {
 public:
  // `access` and `desk` must outlive it.
  static absl::StatusOr<std::unique_ptr<GrpcPort>> Open(const Address& address,
                                                        const Access& access, FrontDesk& desk);
  ~GrpcPort();

  const Address& address() const { return address_; }

  void SetHealthy(bool is_healthy);
  // Fails the health check, refuses new calls, and cancels those that outlast `patience`.
  void Close(std::chrono::seconds patience);

 private:
  class Server;

  explicit GrpcPort(Address address);
  absl::Status OpenToAll(const Access& access, FrontDesk& desk);
  absl::Status OpenToOwners(const Owners& owners, const Access& access, FrontDesk& desk);

  Address address_;
  std::unique_ptr<Server> server_;
  // Where only the owners are served, the door gives others' connections to a server that refuses
  // every call.
  std::unique_ptr<Server> refuser_;
  std::unique_ptr<Door> door_;
};

}  // namespace akin
