#pragma once

#include <span>

#include "client/rpc/client.h"
#include "common/labels.h"

namespace akin {

// Makes the labels' cells that are not empty into edits. Names each file that the library lacks,
// and returns how many there are.
absl::StatusOr<size_t> ImportLabels(const Client& client, std::span<const Label> labels);

}  // namespace akin
