#pragma once

#include <functional>
#include <span>

#include "akin/v1/decoder.pb.h"
#include "common/files.h"

namespace akin {

// Where a decoder finds its end of the socket.
inline constexpr int kDecoderSocket = 3;

// One end of the stream socket between the server and a decoder. A job starts with the descriptor
// of the file; then come the messages of decoder.proto, each after its length in four bytes.
class Wire {
 public:
  // If `on_silence` is set, the socket must have time limits. It is called whenever one passes, and
  // its failure ends the transfer. A peer that is gone is UNAVAILABLE.
  explicit Wire(int socket, std::function<absl::Status()> on_silence = nullptr)
      : socket_(socket), on_silence_(std::move(on_silence)) {}

  absl::Status SendFile(int fd) const;
  absl::StatusOr<UniqueFd> ReceiveFile() const;

  absl::Status Send(const google::protobuf::MessageLite& message) const;
  absl::Status Receive(google::protobuf::MessageLite& message) const;

  absl::Status SendBytes(std::span<const std::byte> bytes) const;
  absl::Status ReceiveBytes(std::span<std::byte> bytes) const;

 private:
  // After a transfer of `count` bytes, or none: whether to go on.
  absl::Status Assess(ssize_t count) const;

  const int socket_;
  const std::function<absl::Status()> on_silence_;
};

}  // namespace akin
