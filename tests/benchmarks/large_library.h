#pragma once

#include "models/analysis/analyser.h"
#include "storage/catalogue.h"

namespace akin {

std::vector<Analysis> AnalyseAll(const Analyser& analyser, const std::string& folder);

// Of a track's file, below its library's folder.
std::string LargeLibraryPath(TrackId id);

// Writes a library of `count` tracks, with ids from 1, straight into a new database. Each has a
// blend of two real descriptors plus noise, a random fingerprint of the real size, and made-up
// tags: ten tracks an album, fifty an artist, and twenty genres.
void WriteLargeLibrary(const std::string& path, const Analyser& analyser,
                       const std::vector<Analysis>& real, size_t count);

// The ten nearest to each of some tracks by the default descriptor, with the server's hub
// correction but from the stored floats instead of bytes.
std::vector<std::vector<TrackId>> NearestWithoutQuantising(const std::string& path,
                                                           const DescriptorSpace& space,
                                                           const std::vector<TrackId>& seeds);

}  // namespace akin
