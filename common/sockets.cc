#include "common/sockets.h"

#include <netdb.h>

#include <array>
#include <cstdlib>
#include <memory>

namespace akin {
namespace {

using Resolved = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;

absl::StatusOr<Resolved> Resolve(const Address& address) {
  addrinfo hints{};
  hints.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV;
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (getaddrinfo(address.host.c_str(), absl::StrCat(address.port).c_str(), &hints, &found) != 0)
    return InvalidArgument(address.ToString(), " is not a numeric address");
  return Resolved(found, freeaddrinfo);
}

absl::StatusOr<Address> AddressOf(int socket, int (*ask)(int, sockaddr*, socklen_t*)) {
  sockaddr_storage storage{};
  auto* raw = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  if (ask(socket, raw, &size) != 0 ||
      getnameinfo(raw, size, host.data(), host.size(), port.data(), port.size(),
                  NI_NUMERICHOST | NI_NUMERICSERV) != 0) {
    return ErrnoStatus("the socket has no address");
  }
  return Address{host.data(), std::atoi(port.data())};
}

}  // namespace

absl::StatusOr<UniqueFd> ListenOn(Address& address) {
  AKIN_ASSIGN_OR_RETURN(const Resolved place, Resolve(address));
  UniqueFd listener(socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const int yes = 1;
  if (listener.get() < 0 ||
      setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
      bind(listener.get(), place->ai_addr, place->ai_addrlen) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0) {
    return ErrnoStatus("cannot listen on " + address.ToString());
  }
  AKIN_ASSIGN_OR_RETURN(const Address taken, LocalAddressOf(listener.get()));
  address.port = taken.port;
  return listener;
}

absl::StatusOr<UniqueFd> ConnectTo(const Address& address) {
  AKIN_ASSIGN_OR_RETURN(const Resolved place, Resolve(address));
  UniqueFd connection(socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (connection.get() < 0 || connect(connection.get(), place->ai_addr, place->ai_addrlen) != 0)
    return ErrnoStatus("cannot connect to " + address.ToString());
  return connection;
}

absl::StatusOr<Address> LocalAddressOf(int socket) { return AddressOf(socket, getsockname); }
absl::StatusOr<Address> PeerAddressOf(int socket) { return AddressOf(socket, getpeername); }

}  // namespace akin
