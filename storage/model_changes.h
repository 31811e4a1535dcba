#pragma once

#include "storage/catalogue.h"

namespace akin {

// Ends a reindex, and begins a new edition. A track that the next models have not heard keeps its
// id and tags but loses what the replaced models made of it, and its file must be sent again.
absl::Status SwitchToNextModels(CatalogueWriter& catalogue);

}  // namespace akin
