#pragma once

#include "storage/catalogue.h"

namespace akin {

// Copies a whole library, with its ids and any reindex under way, into a catalogue of any kind that
// has the same present models and nothing else. What is damaged fails it, or is noted by the
// reader.
absl::Status CopyLibrary(const CatalogueReader& from, CatalogueWriter& to);

}  // namespace akin
