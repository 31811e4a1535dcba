#include "server/edge/init.h"

#include <ifaddrs.h>
#include <netdb.h>

#include <array>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "common/address.h"
#include "common/files.h"
#include "common/text.h"
#include "common/tokens.h"
#include "server/edge/certificates.h"

namespace akin {
namespace {

constexpr size_t kTokenBytes = 24;

std::set<std::string> OwnNames() {
  std::set<std::string> names = {"localhost", "127.0.0.1", "::1", HostName()};
  if (!absl::StrContains(HostName(), '.')) names.insert(HostName() + ".local");
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) return names;
  for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
    std::array<char, NI_MAXHOST> host{};
    if (entry->ifa_addr != nullptr && entry->ifa_addr->sa_family == AF_INET &&
        getnameinfo(entry->ifa_addr, sizeof(sockaddr_in), host.data(), host.size(), nullptr, 0,
                    NI_NUMERICHOST) == 0) {
      names.insert(host.data());
    }
  }
  freeifaddrs(first);
  return names;
}

}  // namespace

absl::Status WriteAccessFiles(const std::filesystem::path& folder,
                              const std::vector<std::string>& hosts) {
  const std::filesystem::path real = RealPath(folder);
  if (Printable(real.string()) != real.string() || absl::StrContains(real.string(), '"')) {
    return InvalidArgument("a config file cannot name a folder with quotes or control characters");
  }
  std::set<std::string> names = OwnNames();
  names.insert(hosts.begin(), hosts.end());
  AKIN_ASSIGN_OR_RETURN(const Identity identity, MakeIdentity(names));
  const std::string config = absl::Substitute(R"(listen = "0.0.0.0:50551"
tls-cert = "$0/cert.pem"
tls-key = "$0/key.pem"
read-token-file = "$0/read.token"
write-token-file = "$0/write.token"
)",
                                              real.string());
  const std::array files = {
      std::pair("key.pem", identity.key), std::pair("cert.pem", identity.certificate),
      std::pair("read.token", RandomHex(kTokenBytes) + "\n"),
      std::pair("write.token", RandomHex(kTokenBytes) + "\n"), std::pair("server.conf", config)};
  for (const auto& [name, text] : files) {
    if (std::error_code error; std::filesystem::exists(real / name, error)) {
      return absl::AlreadyExistsError((real / name).string() +
                                      " exists, and clients may depend on it; name another folder");
    }
  }
  AKIN_RETURN_IF_ERROR(CreateFolders(real));
  for (const auto& [name, text] : files)
    AKIN_RETURN_IF_ERROR(WriteFileAtomically(real / name, text, kPrivateMode));
  absl::PrintF(R"(Wrote a key, two tokens and a certificate for %2$s.

Serve the network:
  akin-server --config %1$s/server.conf

Copy cert.pem and read.token or write.token to each client, and there:
  export AKIN_SERVER=%3$s:50551 AKIN_CA=$PWD/cert.pem AKIN_TOKEN_FILE=$PWD/write.token
)",
               real.string(), absl::StrJoin(names, ", "),
               hosts.empty() ? HostName() : hosts.front());
  return absl::OkStatus();
}

}  // namespace akin
