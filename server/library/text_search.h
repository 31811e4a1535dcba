#pragma once

#include <string>

#include "server/library/library.h"
#include "storage/search/text_query.h"

namespace akin {

absl::StatusOr<TextQuery> ParseTextQuery(const std::string& text);

// The one track that `text` means: the only one that fits, or else the only one that it names.
// Copies with the same title and artist count as one.
absl::StatusOr<Track> FindByText(const Library& library, const std::string& text);

}  // namespace akin
