#include "common/http/bearer.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <array>

#include "absl/strings/match.h"
#include "common/metadata.h"

namespace akin {
namespace {

std::array<unsigned char, 32> DigestOf(absl::string_view token) {
  std::array<unsigned char, 32> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data());
  return digest;
}

}  // namespace

bool Bears(absl::string_view authorization, absl::string_view token) {
  if (!absl::StartsWithIgnoreCase(authorization, kBearerPrefix)) return false;
  const auto offered = DigestOf(authorization.substr(sizeof kBearerPrefix - 1));
  return CRYPTO_memcmp(DigestOf(token).data(), offered.data(), offered.size()) == 0;
}

}  // namespace akin
