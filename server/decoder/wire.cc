#include "server/decoder/wire.h"

#include <sys/socket.h>

#include <cstring>

namespace akin {
namespace {

constexpr uint32_t kMaxMessageBytes = 1 << 20;

// One byte, with room for a descriptor beside it.
struct Envelope {
  Envelope() {
    header.msg_iov = &payload;
    header.msg_iovlen = 1;
    header.msg_control = control;
    header.msg_controllen = sizeof control;
  }
  Envelope(const Envelope&) = delete;

  char byte = 0;
  iovec payload{&byte, 1};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
  msghdr header{};
};

absl::Status PeerIsGone() { return absl::UnavailableError("the other process is gone"); }

}  // namespace

absl::Status Wire::Assess(ssize_t count) const {
  if (count > 0 || (count < 0 && errno == EINTR)) return absl::OkStatus();
  return count < 0 && errno == EAGAIN && on_silence_ ? on_silence_() : PeerIsGone();
}

absl::Status Wire::SendFile(int fd) const {
  Envelope envelope;
  cmsghdr& rights = *CMSG_FIRSTHDR(&envelope.header);
  rights.cmsg_level = SOL_SOCKET;
  rights.cmsg_type = SCM_RIGHTS;
  rights.cmsg_len = CMSG_LEN(sizeof fd);
  std::memcpy(CMSG_DATA(&rights), &fd, sizeof fd);
  return sendmsg(socket_, &envelope.header, MSG_NOSIGNAL) == 1 ? absl::OkStatus() : PeerIsGone();
}

absl::StatusOr<UniqueFd> Wire::ReceiveFile() const {
  Envelope envelope;
  if (recvmsg(socket_, &envelope.header, 0) != 1) return PeerIsGone();
  const cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header);
  if (rights == nullptr) return absl::InternalError("a job came without its file");
  int fd = -1;
  std::memcpy(&fd, CMSG_DATA(rights), sizeof fd);
  return UniqueFd(fd);
}

absl::Status Wire::Send(const google::protobuf::MessageLite& message) const {
  const auto size = static_cast<uint32_t>(message.ByteSizeLong());
  std::string bytes(reinterpret_cast<const char*>(&size), sizeof size);
  message.AppendToString(&bytes);
  return SendBytes(std::as_bytes(std::span(bytes)));
}

absl::Status Wire::Receive(google::protobuf::MessageLite& message) const {
  uint32_t size = 0;
  AKIN_RETURN_IF_ERROR(ReceiveBytes(std::as_writable_bytes(std::span(&size, 1))));
  if (size > kMaxMessageBytes) return PeerIsGone();
  std::string bytes(size, '\0');
  AKIN_RETURN_IF_ERROR(ReceiveBytes(std::as_writable_bytes(std::span(bytes))));
  return message.ParseFromString(bytes) ? absl::OkStatus() : PeerIsGone();
}

absl::Status Wire::SendBytes(std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    AKIN_RETURN_IF_ERROR(Assess(count));
    bytes = bytes.subspan(std::max<ssize_t>(count, 0));
  }
  return absl::OkStatus();
}

absl::Status Wire::ReceiveBytes(std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = recv(socket_, bytes.data(), bytes.size(), 0);
    AKIN_RETURN_IF_ERROR(Assess(count));
    bytes = bytes.subspan(std::max<ssize_t>(count, 0));
  }
  return absl::OkStatus();
}

}  // namespace akin
