#include "server/decoder/wire.h"

#include <sys/socket.h>

#include "common/sockets.h"

namespace akin {
namespace {

constexpr uint32_t kMaxMessageBytes = 1 << 20;

absl::Status PeerIsGone() { return absl::UnavailableError("the other process is gone"); }

}  // namespace

absl::Status Wire::Assess(ssize_t count) const {
  if (count > 0 || (count < 0 && errno == EINTR)) return absl::OkStatus();
  return count < 0 && errno == EAGAIN && on_silence_ ? on_silence_() : PeerIsGone();
}

absl::Status Wire::SendFile(int fd) const {
  return SendParcel(socket_, fd, "job") ? absl::OkStatus() : PeerIsGone();
}

absl::StatusOr<UniqueFd> Wire::ReceiveFile() const {
  std::optional<Parcel> parcel = ReceiveParcel(socket_);
  if (!parcel) return PeerIsGone();
  return std::move(parcel->file);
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
