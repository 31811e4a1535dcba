#pragma once

#include "models/analysis/analyser.h"
#include "storage/catalogue.h"

namespace akin {

std::vector<Analysis> AnalyseAll(const Analyser& analyser, const std::string& folder);

// Writes a library of `count` tracks, with ids from 1, straight into a new database. Each has a
// blend of two real descriptors plus noise, a random fingerprint of the real size, and made-up
// tags: ten tracks an album, fifty an artist, and twenty genres. With a `folder`, each also has a
// file of one byte there, which a scan takes for unchanged.
void WriteLargeLibrary(const std::string& path, const Analyser& analyser,
                       const std::vector<Analysis>& real, size_t count,
                       const std::string& folder = "");

// The ten nearest to each of some tracks by the default descriptor, with the server's hub
// correction but from the stored floats instead of bytes.
std::vector<std::vector<TrackId>> NearestWithoutQuantising(const std::string& path,
                                                           const DescriptorSpace& space,
                                                           const std::vector<TrackId>& seeds);

}  // namespace akin
