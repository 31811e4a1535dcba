#include "common/address.h"

#include <arpa/inet.h>
#include <unistd.h>

#include <array>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"

namespace akin {

absl::StatusOr<Address> Address::Parse(const std::string& text) {
  const size_t colon = text.rfind(':');
  uint32_t port = 0;
  if (colon == 0 || colon == std::string::npos ||
      !absl::SimpleAtoi(text.substr(colon + 1), &port) || port > 65535) {
    return InvalidArgument("\"", text, "\" is not HOST:PORT");
  }
  const size_t bracket = text.front() == '[' && text[colon - 1] == ']' ? 1 : 0;
  return Address{text.substr(bracket, colon - 2 * bracket), static_cast<int>(port)};
}

absl::StatusOr<Address> Address::ParseLocal(const std::string& text) {
  AKIN_ASSIGN_OR_RETURN(Address address, Parse(text));
  if (address.host == "localhost") address.host = "127.0.0.1";
  if (IsIpAddress(address.host)) return address;
  return InvalidArgument("\"", text, "\" needs a numeric host, such as 127.0.0.1, 0.0.0.0 or [::]");
}

bool Address::IsLoopback() const {
  // An IPv4 address is read in its mapped form.
  const std::string text = absl::StrContains(host, ':') ? host : "::ffff:" + host;
  in6_addr ip{};
  if (inet_pton(AF_INET6, text.c_str(), &ip) != 1) return host == "localhost";
  return IN6_IS_ADDR_LOOPBACK(&ip) || (IN6_IS_ADDR_V4MAPPED(&ip) && ip.s6_addr[12] == 127);
}

std::string Address::ToString() const {
  return absl::StrCat(absl::StrContains(host, ':') ? "[" + host + "]" : host, ":", port);
}

bool IsIpAddress(const std::string& host) {
  in6_addr any{};
  return inet_pton(AF_INET, host.c_str(), &any) == 1 ||
         inet_pton(AF_INET6, host.c_str(), &any) == 1;
}

std::string HostName() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace akin
