#pragma once

#include <array>
#include <map>
#include <vector>

#include "common/address.h"
#include "server/edge/options.h"

namespace akin {

// Each includes the one before.
enum class Right { kNone, kRead, kWrite };

// What each call of akin.proto needs, by its name. A call that is missing here is refused to all.
const std::map<std::string, Right>& RequiredRights();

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

  // Of an Authorization header. Without any token, everybody has every right.
  Right RightOf(absl::string_view authorization) const;
  // UNAUTHENTICATED or PERMISSION_DENIED.
  absl::Status Check(const std::string& call, absl::string_view authorization) const;

 private:
  // Digests are compared, so that the time tells nothing of a token, not even its length.
  using Digest = std::array<unsigned char, 32>;

  absl::Status AddTokens(Right right, const std::filesystem::path& file, const char* variable);

  std::string certificate_;
  std::string key_;
  std::string client_authority_;
  std::vector<std::pair<Digest, Right>> tokens_;
  bool insecure_ = false;
};

}  // namespace akin
