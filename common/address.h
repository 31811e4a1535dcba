#pragma once

#include <string>

#include "common/status.h"

namespace akin {

// HOST:PORT, with an IPv6 host in brackets.
struct Address {
  std::string host;  // Without brackets.
  int port = 0;

  static absl::StatusOr<Address> Parse(const std::string& text);
  // For a socket to listen on: the host must be a number, or "localhost". A name may stand for
  // several addresses, and so could share its port with another server.
  static absl::StatusOr<Address> ParseLocal(const std::string& text);

  // Whether only this machine can reach it.
  bool IsLoopback() const;
  std::string ToString() const;
};

bool IsIpAddress(const std::string& host);
std::string HostName();

}  // namespace akin
