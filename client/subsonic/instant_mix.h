#pragma once

#include "client/rpc/client.h"
#include "common/http/wire.h"

namespace akin {

struct InstantMixOptions {
  // As it was given to `akin add`. It is never called.
  std::string server_url;
  std::string listen = "127.0.0.1:50553";
  // Without it, the tokens are those of AKIN_MIX_TOKEN.
  std::filesystem::path token_file;
  TlsFiles tls;
  bool allows_plain_http = false;
};
// Serves Navidrome's plugin until the process is ended.
absl::Status RunInstantMix(const Client& client, const InstantMixOptions& options);

}  // namespace akin
