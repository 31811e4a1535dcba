#include "common/http/wire.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>

#include "common/cause.h"

namespace akin {
namespace {

absl::Status Gone() { return absl::CancelledError("the client is gone"); }

}  // namespace

absl::StatusOr<TlsContext> LoadTls(const TlsFiles& files) {
  if (files.key.empty()) return nullptr;
  const TlsContext context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX* tls = context.get();
  AKIN_RETURN_IF_ERROR(ReadSecretFile(files.key).status());
  if (SSL_CTX_use_certificate_chain_file(tls, files.certificate.c_str()) != 1 ||
      SSL_CTX_use_PrivateKey_file(tls, files.key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(tls) != 1) {
    return InvalidArgument(files.certificate.string(), " and ", files.key.string(),
                           " are not a certificate and its key in PEM");
  }
  SSL_CTX_set_min_proto_version(tls, TLS1_2_VERSION);
  SSL_CTX_set_mode(tls, SSL_MODE_ENABLE_PARTIAL_WRITE);
  if (files.client_authority.empty()) return context;
  if (SSL_CTX_load_verify_file(tls, files.client_authority.c_str()) != 1)
    return InvalidArgument(files.client_authority.string(), " is not a certificate in PEM");
  SSL_CTX_set_verify(tls, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  // Without a name for them, OpenSSL refuses to resume the sessions of verified clients.
  constexpr std::array<unsigned char, 4> kSessionName = {'a', 'k', 'i', 'n'};
  SSL_CTX_set_session_id_context(tls, kSessionName.data(), kSessionName.size());
  return context;
}

Wire::Wire(int socket, const TlsContext& tls)
    : socket_(socket), tls_(tls == nullptr ? nullptr : SSL_new(tls.get())) {
  if (tls_ == nullptr) return;
  SSL_set_fd(tls_, socket);
  SSL_set_accept_state(tls_);
}

Wire::~Wire() { SSL_free(tls_); }

absl::Status Wire::Await(short event, Clock::time_point deadline) const {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
  pollfd wanted{socket(), event, 0};
  if (left.count() > 0 && poll(&wanted, 1, static_cast<int>(left.count())) != 0)
    return absl::OkStatus();
  return WithCause(absl::CancelledError("the client stalled"), Cause::kStalled);
}

absl::Status Wire::AwaitTurn(ssize_t result, short event, Clock::time_point deadline) const {
  if (tls_ == nullptr)
    return result < 0 && (errno == EAGAIN || errno == EINTR) ? Await(event, deadline) : Gone();
  const int error = SSL_get_error(tls_, static_cast<int>(result));
  ERR_clear_error();
  if (error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE) return Gone();
  return Await(error == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT, deadline);
}

absl::StatusOr<size_t> Wire::Read(std::span<char> bytes, Clock::time_point deadline) {
  while (true) {
    const ssize_t count = tls_ == nullptr
                              ? recv(socket(), bytes.data(), bytes.size(), 0)
                              : SSL_read(tls_, bytes.data(), static_cast<int>(bytes.size()));
    if (count > 0) return count;
    AKIN_RETURN_IF_ERROR(AwaitTurn(count, POLLIN, deadline));
  }
}

absl::Status Wire::Write(absl::string_view bytes, Clock::duration patience) {
  while (!bytes.empty()) {
    const ssize_t count = tls_ == nullptr
                              ? send(socket(), bytes.data(), bytes.size(), MSG_NOSIGNAL)
                              : SSL_write(tls_, bytes.data(), static_cast<int>(bytes.size()));
    if (count <= 0) AKIN_RETURN_IF_ERROR(AwaitTurn(count, POLLOUT, Clock::now() + patience));
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return absl::OkStatus();
}

void Wire::Linger(Clock::time_point deadline) {
  if (tls_ != nullptr) SSL_shutdown(tls_);
  shutdown(socket(), SHUT_WR);
  std::array<char, 64 << 10> unread;
  while (Await(POLLIN, deadline).ok() && recv(socket(), unread.data(), unread.size(), 0) > 0) {
  }
}

bool Wire::HasHungUp() const {
  pollfd wanted{socket(), POLLRDHUP, 0};
  return poll(&wanted, 1, 0) > 0;
}

void Wire::StopReading() const { shutdown(socket(), SHUT_RD); }
void Wire::Stop() const { shutdown(socket(), SHUT_RDWR); }

}  // namespace akin
