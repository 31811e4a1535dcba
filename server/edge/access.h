#pragma once

#include <array>
#include <optional>
#include <vector>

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

  // Of an Authorization header. Without any token, whoever may connect has every right.
  Right RightOf(absl::string_view authorization) const;
  // UNAUTHENTICATED or PERMISSION_DENIED.
  absl::Status Check(const std::string& call, Right required,
                     absl::string_view authorization) const;

 private:
  // Digests are compared, so that the time tells nothing of a token, not even its length.
  using Digest = std::array<unsigned char, 32>;

  absl::Status AddTokens(Right right, const std::filesystem::path& file, const char* variable);

  std::string certificate_;
  std::string key_;
  std::string client_authority_;
  std::vector<std::pair<Digest, Right>> tokens_;
  std::optional<Owners> owners_;
  bool insecure_ = false;
};

// PERMISSION_DENIED, with the way to get access.
absl::Status NotAnOwner(const Owners& owners);

}  // namespace akin
