#include "common/peer.h"

#include <arpa/inet.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>

#include <cerrno>
#include <fstream>
#include <limits>

#include "common/files.h"

namespace akin {
namespace {

// The messages of sock_diag(7).
struct Question {
  nlmsghdr header;
  inet_diag_req_v2 socket;
};
struct Answer {
  nlmsghdr header;
  union {
    inet_diag_msg socket;
    nlmsgerr failure;
  };
};

// An IPv4 question also finds an IPv6 socket with mapped addresses, and the other way round.
absl::StatusOr<Question> QuestionAbout(const Address& peer, const Address& local) {
  Question question{};
  question.header.nlmsg_len = sizeof question;
  question.header.nlmsg_type = SOCK_DIAG_BY_FAMILY;
  question.header.nlmsg_flags = NLM_F_REQUEST;
  question.socket.sdiag_protocol = IPPROTO_TCP;
  inet_diag_sockid& id = question.socket.id;
  id.idiag_sport = htons(peer.port);
  id.idiag_dport = htons(local.port);
  id.idiag_cookie[0] = id.idiag_cookie[1] = INET_DIAG_NOCOOKIE;
  for (const int family : {AF_INET, AF_INET6}) {
    question.socket.sdiag_family = family;
    if (inet_pton(family, peer.host.c_str(), id.idiag_src) == 1 &&
        inet_pton(family, local.host.c_str(), id.idiag_dst) == 1) {
      return question;
    }
  }
  return InvalidArgument("the connection has no address");
}

// The kernel shows all users without an id in this namespace as one, usually `nobody`.
bool MayStandForAnother(uid_t user) {
  uid_t overflow = 0;
  if (!(std::ifstream("/proc/sys/kernel/overflowuid") >> overflow)) overflow = 65534;
  if (user != overflow) return false;
  std::ifstream map("/proc/self/uid_map");
  uint64_t mapped = 0;
  for (uint64_t inner = 0, outer = 0, count = 0; map >> inner >> outer >> count;) mapped += count;
  return mapped < std::numeric_limits<uid_t>::max();
}

}  // namespace

absl::StatusOr<uid_t> UserOfPeer(const Address& peer, const Address& local) {
  AKIN_ASSIGN_OR_RETURN(const Question question, QuestionAbout(peer, local));
  const UniqueFd kernel(socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
  Answer answer{};
  // The answer is there when `send` returns. What does not fit of it is not needed.
  if (kernel.get() < 0 || send(kernel.get(), &question, sizeof question, 0) < 0 ||
      recv(kernel.get(), &answer, sizeof answer, MSG_DONTWAIT) < 0) {
    return ErrnoStatus("cannot ask the kernel through sock_diag");
  }
  if (answer.header.nlmsg_type != SOCK_DIAG_BY_FAMILY)
    return absl::ErrnoToStatus(-answer.failure.error, "sock_diag does not find the connection");
  // If the connection is gone, the kernel may answer with a socket that listens on its port.
  if (answer.socket.idiag_state != TCP_ESTABLISHED || answer.socket.idiag_inode == 0)
    return NotFound("the connection has been closed");
  if (MayStandForAnother(answer.socket.idiag_uid))
    return NotFound("the user has no id in this user namespace");
  return answer.socket.idiag_uid;
}

}  // namespace akin
