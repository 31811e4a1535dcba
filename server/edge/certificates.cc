#include "server/edge/certificates.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <memory>

#include "absl/strings/ascii.h"
#include "common/address.h"

namespace akin {
namespace {

struct OpenSslDeleter {
  void operator()(BIGNUM* number) const { BN_free(number); }
  void operator()(BIO* buffer) const { BIO_free(buffer); }
  void operator()(EVP_PKEY* key) const { EVP_PKEY_free(key); }
  void operator()(X509* certificate) const { X509_free(certificate); }
  void operator()(X509_EXTENSION* extension) const { X509_EXTENSION_free(extension); }
};

template <typename T>
using Owned = std::unique_ptr<T, OpenSslDeleter>;

constexpr int64_t kDaySeconds = 24 * 3600;

Owned<BIO> Reading(const std::string& text) {
  return Owned<BIO>(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
}

std::string TextOf(BIO& buffer) {
  char* text = nullptr;
  const size_t size = BIO_get_mem_data(&buffer, &text);
  return {text, size};
}

Owned<X509> ParseCertificate(const std::string& text) {
  return Owned<X509>(PEM_read_bio_X509(Reading(text).get(), nullptr, nullptr, nullptr));
}

bool Extend(X509& certificate, int kind, const std::string& value) {
  const Owned<X509_EXTENSION> extension(X509V3_EXT_conf_nid(nullptr, nullptr, kind, value.c_str()));
  return extension != nullptr && X509_add_ext(&certificate, extension.get(), -1) == 1;
}

absl::StatusOr<std::string> AlternativeNames(const std::set<std::string>& hosts) {
  std::string names;
  for (const std::string& host : hosts) {
    const bool is_name = !host.empty() && std::ranges::all_of(host, [](char c) {
      return absl::ascii_isalnum(c) || c == '-' || c == '.' || c == '_';
    });
    if (!is_name && !IsIpAddress(host))
      return InvalidArgument("\"", host, "\" is not a host name or an address");
    absl::StrAppend(&names, names.empty() ? "" : ",", IsIpAddress(host) ? "IP:" : "DNS:", host);
  }
  return names;
}

}  // namespace

absl::StatusOr<Identity> MakeIdentity(const std::set<std::string>& hosts) {
  AKIN_ASSIGN_OR_RETURN(const std::string names, AlternativeNames(hosts));
  const Owned<EVP_PKEY> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"));
  const Owned<X509> owner(X509_new());
  const Owned<BIGNUM> serial(BN_new());
  const Owned<BIO> key_text(BIO_new(BIO_s_mem()));
  const Owned<BIO> certificate_text(BIO_new(BIO_s_mem()));
  X509* certificate = owner.get();
  X509_NAME* subject = X509_get_subject_name(certificate);
  // It starts a day early, for clients whose clocks are behind. It cannot sign other certificates,
  // so trusting it trusts these names alone.
  const bool is_made =
      key != nullptr && X509_set_version(certificate, X509_VERSION_3) == 1 &&
      BN_rand(serial.get(), 127, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) == 1 &&
      BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(certificate)) != nullptr &&
      X509_gmtime_adj(X509_getm_notBefore(certificate), -kDaySeconds) != nullptr &&
      X509_gmtime_adj(X509_getm_notAfter(certificate), 3653 * kDaySeconds) != nullptr &&
      X509_NAME_add_entry_by_txt(subject, "CN", MBSTRING_ASC,
                                 reinterpret_cast<const unsigned char*>("akin"), -1, -1, 0) == 1 &&
      X509_set_issuer_name(certificate, subject) == 1 &&
      X509_set_pubkey(certificate, key.get()) == 1 &&
      Extend(*certificate, NID_basic_constraints, "critical,CA:FALSE") &&
      Extend(*certificate, NID_subject_alt_name, names) &&
      X509_sign(certificate, key.get(), EVP_sha256()) > 0 &&
      PEM_write_bio_PrivateKey(key_text.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr) ==
          1 &&
      PEM_write_bio_X509(certificate_text.get(), certificate) == 1;
  if (!is_made) return absl::InternalError("OpenSSL cannot make a certificate");
  return Identity{TextOf(*key_text), TextOf(*certificate_text)};
}

absl::Status CheckCertificate(const std::string& certificate) {
  return ParseCertificate(certificate) == nullptr ? InvalidArgument("not a certificate in PEM")
                                                  : absl::OkStatus();
}

absl::Status CheckKey(const std::string& key, const std::string& certificate) {
  // Without one, OpenSSL would ask the terminal.
  char no_passphrase[] = "";
  const Owned<EVP_PKEY> parsed(
      PEM_read_bio_PrivateKey(Reading(key).get(), nullptr, nullptr, no_passphrase));
  if (parsed == nullptr) return InvalidArgument("not a private key in PEM without a passphrase");
  return X509_check_private_key(ParseCertificate(certificate).get(), parsed.get()) == 1
             ? absl::OkStatus()
             : InvalidArgument("not the key of this certificate");
}

}  // namespace akin
