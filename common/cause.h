#pragma once

#include "absl/status/status.h"

namespace akin {

// What code needs to know of a failure beyond its status code, so that nothing reads a message. It
// is a payload of the status: WithContext keeps it, and it does not leave the process.
enum class Cause {
  kCatalogueAway,  // The database does not answer.
  kDecoder,        // The decoder crashed, hung or gave an impossible answer.
  kDiskFull,       // The server's disk has no room.
  kOutdated,       // The library's edition ended under the request.
  kOverloaded,     // The call has done nothing, and may be sent again.
  kReported,       // The user has been told already.
  kStalled,        // The client stopped sending or receiving.
};

// A status has at most one cause, the last that it was given. OK stays OK.
absl::Status WithCause(absl::Status status, Cause cause);
bool HasCause(const absl::Status& status, Cause cause);

// The refusal of a call that has done nothing, and may be sent again.
absl::Status Overloaded();

}  // namespace akin
