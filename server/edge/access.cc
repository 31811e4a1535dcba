#include "server/edge/access.h"

#include <cstdlib>

#include "common/files.h"
#include "common/http/bearer.h"
#include "common/metadata.h"
#include "common/tokens.h"
#include "server/edge/certificates.h"

namespace akin {
namespace {

constexpr size_t kMaxPemBytes = 1 << 20;

}  // namespace

absl::StatusOr<Access> Access::Load(const ServerOptions& options) {
  Access access;
  access.insecure_ = options.insecure;
  access.tls_files_ = {options.certificate, options.key, options.client_authority};
  if (options.certificate.empty() != options.key.empty() ||
      (options.key.empty() && !options.client_authority.empty())) {
    return InvalidArgument("TLS needs both --tls-cert and --tls-key");
  }
  if (!options.key.empty()) {
    AKIN_ASSIGN_OR_RETURN(access.certificate_, ReadFile(options.certificate, kMaxPemBytes));
    AKIN_ASSIGN_OR_RETURN(access.key_, ReadSecretFile(options.key));
    AKIN_RETURN_IF_ERROR(
        WithContext(CheckCertificate(access.certificate_), options.certificate.string()));
    AKIN_RETURN_IF_ERROR(
        WithContext(CheckKey(access.key_, access.certificate_), options.key.string()));
  }
  if (const std::string file = options.client_authority; !file.empty()) {
    AKIN_ASSIGN_OR_RETURN(access.client_authority_, ReadFile(file, kMaxPemBytes));
    AKIN_RETURN_IF_ERROR(WithContext(CheckCertificate(access.client_authority_), file));
  }
  AKIN_RETURN_IF_ERROR(
      access.AddTokens(Right::kRead, options.read_token_file, "AKIN_SERVER_READ_TOKEN"));
  AKIN_RETURN_IF_ERROR(
      access.AddTokens(Right::kWrite, options.write_token_file, "AKIN_SERVER_WRITE_TOKEN"));
  AKIN_ASSIGN_OR_RETURN(const Address address, Address::ParseLocal(options.listen));
  AKIN_ASSIGN_OR_RETURN(const Address web,
                        Address::ParseLocal(options.http.empty() ? options.listen : options.http));
  const Address& nearest = address.IsLoopback() ? address : web;
  if (access.tokens_.empty() && access.client_authority_.empty() && nearest.IsLoopback()) {
    const absl::StatusOr<Owners> owners = Owners::Create(nearest.host, options.allowed_group);
    if (!owners.ok()) {
      return FailedPrecondition(
          owners.status().message(),
          ". Only a server with tokens, as `akin-server init FOLDER` makes them, can do without");
    }
    access.owners_ = *owners;
  }
  return access;
}

const Owners* Access::OwnersOn(const Address& address) const {
  return owners_ && address.IsLoopback() ? &*owners_ : nullptr;
}

absl::Status Access::AddTokens(Right right, const std::filesystem::path& file,
                               const char* variable) {
  std::vector<std::string> tokens;
  if (!file.empty()) {
    AKIN_ASSIGN_OR_RETURN(tokens, ReadTokens(file));
  }
  // One that is set but empty is a mistake, which must not leave the server open.
  if (const char* text = std::getenv(variable)) {
    AKIN_ASSIGN_OR_RETURN(const std::vector<std::string> more, ParseTokens(text, variable));
    tokens.insert(tokens.end(), more.begin(), more.end());
  }
  for (const std::string& token : tokens) {
    if (token.size() < kMinTokenBytes) {
      return InvalidArgument("a token has fewer than ", kMinTokenBytes,
                             " characters; `akin-server init` makes good ones");
    }
    const Right known = tokens_.empty() ? Right::kNone : RightOf(kBearerPrefix + token);
    if (known != Right::kNone && known != right)
      return InvalidArgument("the read-only token is also the read-write one");
    tokens_.emplace_back(token, right);
  }
  return absl::OkStatus();
}

absl::Status Access::CheckMayListenOn(const Address& address) const {
  if (address.IsLoopback() || insecure_ || (!key_.empty() && !tokens_.empty()))
    return absl::OkStatus();
  return FailedPrecondition("refusing to listen on ", address.ToString(),
                            ": beyond loopback it needs TLS and a token. `akin-server init FOLDER` "
                            "makes both; --insecure does without");
}

absl::StatusOr<std::unique_ptr<HttpServer>> Access::OpenHttp(const std::string& place,
                                                             std::chrono::seconds patience,
                                                             HttpServer::Handler handler) const {
  AKIN_ASSIGN_OR_RETURN(const Address address, Address::ParseLocal(place));
  AKIN_RETURN_IF_ERROR(CheckMayListenOn(address));
  return HttpServer::Open(address, {OwnersOn(address), tls_files_, patience}, std::move(handler));
}

absl::Status Access::VerdictOn(const HttpLink& link) const {
  return link.is_owners || !owners_ ? absl::OkStatus() : NotAnOwner(*owners_);
}

Right Access::RightOf(absl::string_view authorization) const {
  if (tokens_.empty()) return Right::kWrite;
  Right granted = Right::kNone;
  for (const auto& [token, right] : tokens_) {
    if (Bears(authorization, token)) granted = right;
  }
  return granted;
}

absl::Status Access::Check(const std::string& call, Right required,
                           absl::string_view authorization) const {
  const Right right = RightOf(authorization);
  if (right == Right::kNone) {
    return absl::UnauthenticatedError(
        authorization.empty() ? "the server needs a token" : "the server does not know this token");
  }
  if (right >= required) return absl::OkStatus();
  return absl::PermissionDeniedError(call + " needs the read-write token");
}

absl::Status NotAnOwner(const Owners& owners) {
  const std::string remedy =
      owners.group().empty() ? "Its owner can admit a group with `akin-server --allow-group NAME`"
                             : "Join it with `sudo usermod -aG " + owners.group() + " $USER`";
  return absl::PermissionDeniedError(
      absl::StrCat("the server has no tokens, so it serves only ", owners.description(), ". ",
                   remedy, ", or set up tokens with `akin-server init FOLDER`"));
}

}  // namespace akin
