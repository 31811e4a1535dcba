#include "common/sockets.h"

#include <netdb.h>

#include <array>
#include <cstdlib>
#include <cstring>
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

constexpr size_t kMaxNoteBytes = 64;

// A note, with room for one descriptor beside it.
struct Envelope {
  explicit Envelope(std::string& note) : payload{note.data(), note.size()} {
    header.msg_iov = &payload;
    header.msg_iovlen = 1;
    header.msg_control = control;
    header.msg_controllen = CMSG_LEN(sizeof(int));
  }
  Envelope(const Envelope&) = delete;

  iovec payload;
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
  msghdr header{};
};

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

bool SendParcel(int socket, int fd, std::string note) {
  Envelope envelope(note);
  cmsghdr& rights = *CMSG_FIRSTHDR(&envelope.header);
  rights.cmsg_level = SOL_SOCKET;
  rights.cmsg_type = SCM_RIGHTS;
  rights.cmsg_len = CMSG_LEN(sizeof fd);
  std::memcpy(CMSG_DATA(&rights), &fd, sizeof fd);
  return sendmsg(socket, &envelope.header, MSG_NOSIGNAL) == std::ssize(note);
}

std::optional<Parcel> ReceiveParcel(int socket) {
  std::string note(kMaxNoteBytes, '\0');
  Envelope envelope(note);
  const ssize_t count = recvmsg(socket, &envelope.header, MSG_CMSG_CLOEXEC);
  const cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header);
  if (count <= 0 || rights == nullptr || rights->cmsg_len != CMSG_LEN(sizeof(int)))
    return std::nullopt;
  int fd = -1;
  std::memcpy(&fd, CMSG_DATA(rights), sizeof fd);
  return Parcel{UniqueFd(fd), note.substr(0, count)};
}

}  // namespace akin
