#pragma once

#include <sys/types.h>

#include "common/address.h"

namespace akin {

// Asks the kernel which user made the TCP socket of this machine that is connected from `peer` to
// `local`. Both must be numeric. It fails unless that socket is established, since a closed one
// shows as root's, and for a user whom this process's user namespace cannot name.
//
// A port is used again once its connection has ended. So the answer holds for the caller's own
// connection only if that is still there afterwards.
absl::StatusOr<uid_t> UserOfPeer(const Address& peer, const Address& local);

}  // namespace akin
