#pragma once

#include "storage/search/ranker.h"

// In these, the track with id n is row n - 1.

namespace akin {

using Search = std::function<std::vector<TrackId>(TrackId seed)>;
using Passes = std::function<bool(TrackId)>;
inline bool PassesAll(TrackId /*id*/) { return true; }

// The share of the true neighbours of 200 tracks that `search` finds.
double RecallOf(const Search& search, const Search& truth, size_t track_count);

// An index of made-up tracks, in process. The descriptors must outlive it.
class RowIndex {
 public:
  RowIndex(const DescriptorSpace& space, const Matrix& descriptors, size_t max_exact_tracks,
           const std::string& path = "");

  // For the ten nearest.
  Search Among(const Passes& passes) const;

 private:
  const Matrix& descriptors_;
  std::unique_ptr<TrackIndex> index_;
};

// An exact search under the cosine that rounds nothing to bytes, not even for the hub correction.
Search SearchInFloats(const DescriptorSpace& space, const Matrix& descriptors);

}  // namespace akin
