#pragma once

#include <optional>
#include <vector>

#include "common/http/http_server.h"
#include "common/owners.h"
#include "server/edge/options.h"

namespace akin {

// Each includes the one before.
enum class Right { kNone, kRead, kWrite };

// Who may call. Immutable, so thread-safe.
class Access {
 public:
  // Reads the key, the certificates and the tokens, also those of AKIN_SERVER_READ_TOKEN and
  // AKIN_SERVER_WRITE_TOKEN.
  static absl::StatusOr<Access> Load(const ServerOptions& options);

  // In PEM; empty without TLS, or without client certificates.
  const std::string& certificate() const { return certificate_; }
  const std::string& key() const { return key_; }
  const std::string& client_authority() const { return client_authority_; }

  // Beyond loopback, that takes TLS and a token, or --insecure.
  absl::Status CheckMayListenOn(const Address& address) const;

  // The only users who may connect to a port on `address`, or null if any may. Tokens or client
  // certificates take their place, and so does --insecure once the service is open to the network.
  const Owners* OwnersOn(const Address& address) const;

  // A port at HOST:PORT with this TLS and these owners, if the server may listen there.
  absl::StatusOr<std::unique_ptr<HttpServer>> OpenHttp(const std::string& place,
                                                       std::chrono::seconds patience,
                                                       HttpServer::Handler handler) const;
  // NotAnOwner, if only owners may use that connection and it is not theirs.
  absl::Status VerdictOn(const HttpLink& link) const;

  // Of an Authorization header. Without any token, whoever may connect has every right.
  Right RightOf(absl::string_view authorization) const;
  // UNAUTHENTICATED or PERMISSION_DENIED.
  absl::Status Check(const std::string& call, Right required,
                     absl::string_view authorization) const;

 private:
  absl::Status AddTokens(Right right, const std::filesystem::path& file, const char* variable);

  std::string certificate_;
  std::string key_;
  std::string client_authority_;
  std::vector<std::pair<std::string, Right>> tokens_;
  TlsFiles tls_files_;
  std::optional<Owners> owners_;
  bool insecure_ = false;
};

// PERMISSION_DENIED, with the way to get access.
absl::Status NotAnOwner(const Owners& owners);

}  // namespace akin
