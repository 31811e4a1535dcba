#include "common/door.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>

#include "common/sockets.h"

namespace akin {
namespace {

constexpr auto kRestAfterFailure = std::chrono::milliseconds(100);

}  // namespace

Door::Door(UniqueFd listener, const Owners* owners, HandOver hand_over)
    : listener_(std::move(listener)),
      owners_(owners),
      hand_over_(std::move(hand_over)),
      thread_(&Door::Serve, this) {}

Door::~Door() {
  shutdown(listener_.get(), SHUT_RDWR);
  thread_.join();
}

void Door::Serve() const {
  while (true) {
    pollfd event{listener_.get(), POLLIN, 0};
    poll(&event, 1, -1);
    if ((event.revents & POLLHUP) != 0) return;
    const int socket = accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (socket < 0) {
      // Without a free descriptor, the connection stays in the queue, and poll does not wait.
      if (errno != EAGAIN) std::this_thread::sleep_for(kRestAfterFailure);
      continue;
    }
    const int yes = 1;
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
    hand_over_(socket, owners_ == nullptr ? absl::OkStatus() : CheckIsOwners(socket));
  }
}

absl::Status Door::CheckIsOwners(int socket) const {
  AKIN_ASSIGN_OR_RETURN(const Address peer, PeerAddressOf(socket));
  AKIN_ASSIGN_OR_RETURN(const Address local, LocalAddressOf(socket));
  AKIN_RETURN_IF_ERROR(WithContext(owners_->Check(peer, local), peer.ToString()));
  // No other connection can have had these addresses if this one has them still.
  return PeerAddressOf(socket).status();
}

}  // namespace akin
