#pragma once

#include "common/address.h"
#include "common/files.h"

// TCP sockets. Their addresses are numeric.

namespace akin {

// It does not block. For port 0, `address` gets the port that was taken.
absl::StatusOr<UniqueFd> ListenOn(Address& address);
absl::StatusOr<UniqueFd> ConnectTo(const Address& address);

absl::StatusOr<Address> LocalAddressOf(int socket);
// Fails once the connection has been reset.
absl::StatusOr<Address> PeerAddressOf(int socket);

}  // namespace akin
