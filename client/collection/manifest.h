#pragma once

#include "client/collection/deliveries.h"

namespace akin {

// Adds the files of a table, as ReadManifest takes it. Those that the library has as they are get
// only the tags and labels that differ. Each row's failure is named and counted.
absl::Status AddManifest(const Client& client, const std::filesystem::path& file,
                         const DeliveryOptions& options, AddSummary& summary);

}  // namespace akin
