#pragma once

#include <optional>
#include <vector>

#include "client/collection/scan.h"

namespace akin {

// Copies of one recording have turned up at the places `now`, and are gone from the places
// `before`. This gives each of the first the number of the one that it most likely was, for as long
// as any is left.
//
// A move keeps a file's size and times, so those count most, and of two such places the one
// that was left last. Then comes the longer common end of
// two paths, as when a folder above was renamed, and then the longer common start.
std::vector<std::optional<size_t>> TraceMoves(const std::vector<Sighting>& now,
                                              const std::vector<Sighting>& before);

}  // namespace akin
