#pragma once

#include <functional>
#include <set>
#include <vector>

#include "akin/v1/akin.pb.h"
#include "server/library/library.h"
#include "storage/filter.h"

namespace akin {

// A seed as a search uses it.
struct ResolvedSeed {
  Probe probe;
  Fingerprint fingerprint;
  NameKey artist = 0;
  // The seed itself, where the library has it.
  std::vector<Track> tracks;
};

// A match with what the catalogue has of it.
struct Found {
  Match match;
  Track track;
  Fingerprint fingerprint;
  std::vector<float> descriptor;
};

// One question to the library: a descriptor, seeds, and who may be in the answer.
class SeededSearch {
 public:
  using Accept = std::function<bool(const Facets&)>;

  // The query's k is not used. `library` must outlive the result.
  static absl::StatusOr<SeededSearch> Create(Library& library, const v1::SimilarRequest& query);

  Role role() const { return role_; }
  const std::vector<ResolvedSeed>& seeds() const { return seeds_; }

  // The best tracks that pass both the filter and `accept`, without the seeds themselves.
  absl::StatusOr<std::vector<Found>> Nearest(size_t count, const Accept& accept) const;
  // The same, but near `probes` instead of the seeds.
  absl::StatusOr<std::vector<Found>> NearestTo(std::vector<Probe> probes, size_t count,
                                               const Accept& accept) const;

 private:
  SeededSearch(const Library& library, Role role, const DescriptorIndex& index, Sieve sieve)
      : library_(&library), role_(role), index_(&index), sieve_(std::move(sieve)) {}

  // Without a descriptor if the track is no longer one to find.
  absl::StatusOr<Found> Fetch(const CatalogueReader& catalogue, TrackId id) const;

  const Library* library_;
  Role role_;
  const DescriptorIndex* index_;
  Sieve sieve_;
  std::vector<ResolvedSeed> seeds_;
  std::vector<Probe> unlike_;
  std::set<TrackId> excluded_tracks_;
  std::set<NameKey> excluded_artists_;
};

// Lets each recording through once, whatever its encoding.
class DistinctRecordings {
 public:
  // The seeds count as heard.
  explicit DistinctRecordings(const std::vector<ResolvedSeed>& seeds);

  bool WasOffered(uint64_t recording) const { return offered_.contains(recording); }
  // Whether it is new.
  bool Offer(const Found& found);

 private:
  std::set<uint64_t> offered_;
  std::vector<Fingerprint> accepted_;
};

}  // namespace akin
