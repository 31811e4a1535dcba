#pragma once

#include <optional>
#include <set>

#include "absl/container/flat_hash_map.h"
#include "absl/synchronization/mutex.h"
#include "storage/filter.h"
#include "storage/search/index_scan.h"
#include "storage/search/track_index.h"

namespace akin {

inline constexpr size_t kMaxExactTracks = 200'000;

// One model's descriptors, searched with hub correction. Up to a size they are all in pages in
// memory, and the scan is exact: answers depend on which tracks are in it, never on the order in
// which they came and went. A larger one is saved in cells, and its pages hold only what has
// changed since.
//
// Thread-safe. A search never waits for an update, and sees all of one or none of it.
class DescriptorIndex : public TrackIndex {
 public:
  // The changes of one update, for one thread at a time.
  class Draft {
   public:
    // Adds a track or replaces it. Tracks of one recording must have the same code.
    void Put(const Facets& track, CodeView code);
    // Passes over a track that is not there.
    void Remove(TrackId id);

   private:
    friend class DescriptorIndex;
    using Rows = absl::flat_hash_map<TrackId, size_t>;

    Draft(IndexVersion& version, Rows& rows, const Cells& cells)
        : version_(version), rows_(rows), cells_(cells) {}
    void OutdateInCells(TrackId id);
    void SetRow(size_t row, const Facets& track, CodeView code);

    IndexVersion& version_;
    Rows& rows_;
    const Cells& cells_;
    std::set<size_t> pages_with_new_rows_;
    bool may_resample_ = false;
  };

  explicit DescriptorIndex(DescriptorSpace space, size_t max_exact_tracks = kMaxExactTracks)
      : space_(std::move(space)), max_exact_tracks_(max_exact_tracks) {}

  const DescriptorSpace& space() const { return space_; }

  void Update(const std::function<void(Draft&)>& change);

  // The best by their codes, for RankNeighbours to refine. When every core is scanning an exact
  // index, further searches gather and share the next pass over memory.
  ScanAnswer Scan(const SearchRequest& request) const;
  // Applies a sieve to all the cells at once, for any number of searches. It has found its sources.
  RowMask Select(const Sieve& sieve) const { return sieve.Select(cells_.facets); }
  // Those that pass, in no particular order, though the tracks of a cell come together.
  void ForEach(const Sieve& sieve, const std::function<void(const Facets&, CodeView)>& visit) const;
  // As RankNeighbours has it for a track with this descriptor.
  DistanceSpread RefinedSpreadOf(const Probe& track) const;
  // Those of some tracks that it has.
  std::vector<Facets> Find(std::span<const TrackId> ids) const;

  std::optional<IndexEntry> EntryOf(const Track& track,
                                    std::span<const float> descriptor) const override;
  void Replace(std::span<const TrackId> ids, std::span<const IndexEntry> entries) override;
  absl::Status Save(const EntryFeed& more, const IsCancelled& is_cancelled,
                    IndexFileWriter& file) const override;
  std::unique_ptr<TrackIndex> Open(IndexFile& file) const override;
  size_t size() const override;

 private:
  struct Waiter {
    const SearchRequest* request;
    bool is_taken = false;
    std::optional<ScanAnswer> answer;
    absl::CondVar wake;
  };

  std::shared_ptr<const IndexVersion> Current() const;

  const DescriptorSpace space_;
  const size_t max_exact_tracks_;
  // Empty in an exact index. Only Open sets them.
  Cells cells_;

  mutable absl::Mutex update_mutex_;
  Draft::Rows rows_ ABSL_GUARDED_BY(update_mutex_);

  mutable absl::Mutex mutex_ ABSL_ACQUIRED_AFTER(update_mutex_);
  std::shared_ptr<const IndexVersion> current_ ABSL_GUARDED_BY(mutex_) =
      std::make_shared<IndexVersion>();
  mutable std::vector<Waiter*> waiting_ ABSL_GUARDED_BY(mutex_);
  mutable int running_passes_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace akin
