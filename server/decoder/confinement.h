#pragma once

#include "common/status.h"

namespace akin {

// Leaves the calling process able only to compute, to read the descriptors that it is sent, and to
// talk on `socket`. It can open no file or connection, start no program, signal no other process
// and map no code, and it has 4 GiB of memory.
absl::Status Confine(int socket);

}  // namespace akin
