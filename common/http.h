#pragma once

#include <httplib.h>

#include <thread>

#include "common/owners.h"

namespace akin {

// For port 0, `address` gets the port that was taken.
inline absl::Status Bind(httplib::Server& server, Address& address) {
  // The library's own choice, SO_REUSEPORT, would let a second server share the port.
  server.set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  if (address.port == 0) {
    address.port = std::max(server.bind_to_any_port(address.host), 0);
    if (address.port > 0) return absl::OkStatus();
  } else if (server.bind_to_port(address.host, address.port)) {
    return absl::OkStatus();
  }
  return FailedPrecondition("cannot listen on ", address.ToString(),
                            "; is another program running there?");
}

// The library cuts every answer, even a refusal, to the ranges of its request, and takes them on
// trust. This is the only way to correct or drop them first.
inline httplib::Ranges& RangesOf(const httplib::Request& request) {
  return const_cast<httplib::Request&>(request).ranges;
}

// The library does not show its socket, so a port may have changed hands by now. That is harmless
// for a request that changes nothing: the answer goes to a connection that is gone.
inline bool IsFromAnOwner(const httplib::Request& request, const Owners& owners) {
  return owners
      .Check({request.remote_addr, request.remote_port}, {request.local_addr, request.local_port})
      .ok();
}

// Returns once the bound server runs, since stop() does nothing before that.
inline std::thread ServeInBackground(httplib::Server& server) {
  std::thread thread([&server] { server.listen_after_bind(); });
  while (!server.is_running()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return thread;
}

}  // namespace akin
