#pragma once

#include "client/commands/commands.h"

namespace akin {

// RunExport, for a `neighbour_count` above 0.
absl::Status ExportNeighbours(const Client& client, const ExportOptions& options);

}  // namespace akin
