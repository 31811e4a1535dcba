#pragma once

#include <span>

#include "akin/v1/akin.pb.h"
#include "server/library/library.h"
#include "storage/filter.h"

// From the API's filters to the catalogue's. akin.proto has the errors.

namespace akin {

// What is relative to a seed holds for any of `seeds`.
absl::StatusOr<Filter> ParseFilter(const Library& library, const v1::Filter& message,
                                   std::span<const Track> seeds = {});

// FAILED_PRECONDITION, which says how to get them, unless the library knows its tracks' traits.
absl::Status CheckHasTraits(const Library& library);

}  // namespace akin
