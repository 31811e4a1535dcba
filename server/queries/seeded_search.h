#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "server/queries/avoided.h"
#include "server/queries/seeds.h"
#include "storage/filter.h"

namespace akin {

// A match with what the catalogue has of it.
struct Found {
  Match match;
  Track track;
  std::vector<float> descriptor;
};

// One question to the library: a descriptor, seeds, and who may be in the answer. For one thread.
class SeededSearch {
 public:
  using Accept = std::function<bool(const Facets&)>;
  // Songs to be near all at once.
  using Strand = std::vector<Probe>;

  struct Options {
    uint64_t random_seed = 0;
    // Whether the tracks of a group that is a seed may be in the answer.
    bool finds_members = false;
  };
  // Why a track may not be in the answer.
  enum class Bar { kSeed, kAvoided, kFilter };

  // The query's k is not used. `library` must outlive the result.
  static absl::StatusOr<SeededSearch> Create(Library& library, const v1::SimilarRequest& query,
                                             const Options& options);
  static absl::StatusOr<SeededSearch> Create(Library& library, const v1::SimilarRequest& query) {
    return Create(library, query, {});
  }

  const Library& library() const { return *library_; }
  Role role() const { return role_; }
  const DescriptorIndex& index() const { return *index_; }
  const Sieve& sieve() const { return sieve_; }
  const std::vector<ResolvedSeed>& seeds() const { return seeds_; }

  // One of all the seeds, or if any is a group, one of each anchor.
  const std::vector<Strand>& strands() const { return strands_; }
  // The strand that gives the track at this place of an answer. The seeds have equal shares.
  size_t StrandAt(size_t place) const;

  bool PassesFilter(const Facets& track) const;
  bool IsOfGroup(const Facets& track) const { return seed_recordings_.contains(track.recording); }
  std::optional<Bar> BarTo(const Facets& track) const;

  // The best tracks that nothing bars and `accept` lets through, from the strands in turn.
  absl::StatusOr<std::vector<Found>> Nearest(size_t count, const Accept& accept) const;
  // The same, of one strand.
  absl::StatusOr<std::vector<Found>> NearestTo(Strand strand, size_t count,
                                               const Accept& accept) const;
  // Much faster for a large count: by the index alone, and so not refined.
  std::vector<Match> RoughlyNearestTo(Strand strand, size_t count, const Accept& accept) const;

  // Without a descriptor if the track is no longer one to find. That is read unless it is given.
  absl::StatusOr<Found> Fetch(const CatalogueReader& catalogue, TrackId id,
                              std::vector<float> descriptor = {}) const;

 private:
  SeededSearch(const Library& library, Role role, std::shared_ptr<const DescriptorIndex> index)
      : library_(&library),
        role_(role),
        index_(std::move(index)),
        avoided_(library, index_->space()) {}

  absl::Status Resolve(const SeedResolver& resolver, const v1::SimilarRequest& query,
                       bool finds_members);
  void Exclude(const ResolvedSeed& seed);
  void AddStrands();
  // `accept` must outlive it.
  SearchRequest RequestFor(Strand strand, size_t count, const Accept& accept) const;

  const Library* library_;
  Role role_;
  std::shared_ptr<const DescriptorIndex> index_;
  // That of the seeds, which the first search takes over. It passes over tracks that have come
  // since.
  mutable std::unique_ptr<const CatalogueReader> unused_snapshot_;
  Sieve sieve_{{}};
  // What the index makes of the sieve, unless that passes all.
  std::optional<RowMask> among_;
  std::vector<ResolvedSeed> seeds_;
  std::vector<Strand> strands_;
  // Of each seed; empty if there is one strand for all.
  std::vector<size_t> first_strands_;
  std::vector<Probe> unlike_;
  absl::flat_hash_set<TrackId> seed_tracks_;
  // Of groups, whose copies would otherwise fill an answer.
  absl::flat_hash_set<uint64_t> seed_recordings_;
  Avoided avoided_;
  absl::flat_hash_set<NameKey> excluded_artists_;
};

}  // namespace akin
