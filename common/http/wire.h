#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <span>

#include "common/files.h"

struct ssl_ctx_st;
struct ssl_st;

namespace akin {

// Files in PEM. Without a key there is no TLS, and without an authority no client certificate.
struct TlsFiles {
  std::filesystem::path certificate;
  std::filesystem::path key;
  std::filesystem::path client_authority = {};
};

// Null without TLS.
using TlsContext = std::shared_ptr<ssl_ctx_st>;
absl::StatusOr<TlsContext> LoadTls(const TlsFiles& files);

// The server's end of a connection. Reads and writes are for one thread; the rest is thread-safe.
// A step that fails is CANCELLED, with Cause::kStalled if it has waited until its deadline.
class Wire {
 public:
  using Clock = std::chrono::steady_clock;

  // It takes over a socket that does not block.
  Wire(int socket, const TlsContext& tls);
  ~Wire();

  // At least one byte.
  absl::StatusOr<size_t> Read(std::span<char> bytes, Clock::time_point deadline);
  // `patience` starts anew whenever the peer takes some.
  absl::Status Write(absl::string_view bytes, Clock::duration patience);
  // Closing with bytes unread would reset the connection, and the peer might lose the last answer.
  // So this sends the end, and discards what arrives until the peer closes too.
  void Linger(Clock::time_point deadline);

  int socket() const { return socket_.get(); }
  // Also after StopReading and Stop.
  bool HasHungUp() const;
  // These make a waiting step return.
  void StopReading() const;
  void Stop() const;

 private:
  // After a step that returned `result` and moved nothing: waits until it is worth trying again.
  absl::Status AwaitTurn(ssize_t result, short event, Clock::time_point deadline) const;
  absl::Status Await(short event, Clock::time_point deadline) const;

  const UniqueFd socket_;
  ssl_st* const tls_;
};

}  // namespace akin
