#pragma once

#include <set>
#include <string>

#include "common/status.h"

// All keys and certificates are in PEM.

namespace akin {

struct Identity {
  std::string key;
  std::string certificate;
};

// A new key, and a self-signed certificate for these names and addresses that lasts ten years.
absl::StatusOr<Identity> MakeIdentity(const std::set<std::string>& hosts);

// gRPC would only say that it cannot listen.
absl::Status CheckCertificate(const std::string& certificate);
absl::Status CheckKey(const std::string& key, const std::string& certificate);

}  // namespace akin
