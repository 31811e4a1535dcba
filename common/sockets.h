#pragma once

#include <optional>
#include <string>

#include "common/address.h"
#include "common/files.h"

namespace akin {

// TCP sockets. Their addresses are numeric.

// It does not block. For port 0, `address` gets the port that was taken.
absl::StatusOr<UniqueFd> ListenOn(Address& address);
absl::StatusOr<UniqueFd> ConnectTo(const Address& address);

absl::StatusOr<Address> LocalAddressOf(int socket);
// Fails once the connection has been reset.
absl::StatusOr<Address> PeerAddressOf(int socket);

// An open file on its way through a Unix socket, with a note of 1 to 64 bytes.
struct Parcel {
  UniqueFd file;
  std::string note;
};
bool SendParcel(int socket, int fd, std::string note);
std::optional<Parcel> ReceiveParcel(int socket);

}  // namespace akin
