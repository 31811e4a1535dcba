#pragma once

#include <functional>
#include <vector>

#include "akin/v1/akin.pb.h"
#include "server/library.h"

namespace akin {

// A seed as a search uses it.
struct ResolvedSeed {
  Probe probe;
  NameKey artist = 0;
  // The seed itself, where the library has it.
  std::vector<Track> tracks;
};

using SeedMessages = google::protobuf::RepeatedPtrField<v1::Seed>;

// A match with its track.
struct Found {
  Track track;
  Match match;
};

// One question to the library: a descriptor, seeds, and who may be in the answer.
class SeededSearch {
 public:
  using Accept = std::function<bool(const Facets&)>;

  // `library` must outlive the result.
  static absl::StatusOr<SeededSearch> Create(Library& library, v1::DescriptorKind kind,
                                             const SeedMessages& seeds, const v1::Filter& filter);

  const std::vector<ResolvedSeed>& seeds() const { return seeds_; }

  // The best tracks that pass both the filter and `accept`, without the seeds themselves.
  absl::StatusOr<std::vector<Found>> Nearest(size_t count, const Accept& accept) const;

 private:
  SeededSearch(const Library& library, const DescriptorIndex& index)
      : library_(&library), index_(&index) {}

  bool Passes(const Facets& track) const;

  const Library* library_;
  const DescriptorIndex* index_;
  std::vector<ResolvedSeed> seeds_;
  bool exclude_seed_artists_ = false;
};

}  // namespace akin
