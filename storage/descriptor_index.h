#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/synchronization/mutex.h"
#include "models/distance/descriptor_space.h"
#include "storage/facets.h"

namespace akin {

// A descriptor to search from, which need not be in the index.
struct Probe {
  std::vector<float> descriptor;
  uint64_t recording = 0;
};

struct SearchRequest {
  // At least one. A track's score is the mean of its scores to these.
  std::vector<Probe> seeds;
  // The score rises by half of how far the lowest score to one of these is below 0.
  std::vector<Probe> unlike;
  size_t count = 10;
  // Asked before a track may take one of the `count` places.
  std::function<bool(const Facets&)> accept;
};

struct Match {
  Facets track;
  // See hub_correction.h.
  float score = 0;
  // Of the mean distance to the seeds, before hub correction. See DescriptorSpace::Similarity.
  double similarity = 0;
};

// One model's descriptors in memory, searched by an exact scan with hub correction. Answers depend
// on which tracks are in it, never on the order in which they came and went. Thread-safe.
class DescriptorIndex {
 public:
  using Add = std::function<void(const Facets&, std::span<const float> descriptor)>;

  explicit DescriptorIndex(DescriptorSpace space) : space_(std::move(space)) {}

  // Fills an empty index with what `produce` adds, faster than Put would.
  absl::Status Load(const std::function<absl::Status(const Add&)>& produce);

  // Adds a track or replaces it. Tracks of one recording must have the same descriptor.
  void Put(const Facets& track, std::span<const float> descriptor);
  // These two pass over a track that is not there.
  void Retag(const Facets& track);
  void Remove(TrackId id);

  // Best first; fewer than asked for only when no more are accepted.
  std::vector<Match> Search(const SearchRequest& request) const;

 private:
  // Of a track's distances to the reference sample. Integers, so that updates leave no residue.
  struct Sums {
    uint64_t plain = 0;
    uint64_t squared = 0;
  };
  struct Reference {
    Code code;
    size_t track_count = 0;
  };

  CodeView CodeAt(size_t row) const ABSL_SHARED_LOCKS_REQUIRED(mutex_);
  Sums SumDistances(CodeView code) const ABSL_SHARED_LOCKS_REQUIRED(mutex_);
  DistanceSpread Spread(const Sums& sums, uint64_t recording) const
      ABSL_SHARED_LOCKS_REQUIRED(mutex_);

  void AppendRow(const Facets& track, CodeView code) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void RemoveRow(size_t row) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Offers a row's recording to the sample. Returns whether it joined, and sets `evicted` to the
  // code that made room for it, if any.
  bool Offer(size_t row, Code& evicted) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Updates every row after the sample changed. Either code may be empty.
  void Resample(CodeView joined, CodeView left) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const DescriptorSpace space_;

  mutable absl::Mutex mutex_;
  // These four have one entry a row.
  std::vector<Facets> tracks_ ABSL_GUARDED_BY(mutex_);
  std::vector<Sums> sums_ ABSL_GUARDED_BY(mutex_);
  std::vector<DistanceSpread> spreads_ ABSL_GUARDED_BY(mutex_);
  // In pages, so that growing never copies the codes or doubles their memory.
  std::vector<Code> code_pages_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<TrackId, size_t> rows_ ABSL_GUARDED_BY(mutex_);
  std::map<uint64_t, Reference> sample_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace akin
