#pragma once

#include <optional>
#include <set>

#include "absl/container/flat_hash_map.h"
#include "absl/synchronization/mutex.h"
#include "storage/search/index_scan.h"

namespace akin {

// One model's descriptors in memory, searched by an exact scan with hub correction. Answers depend
// on which tracks are in it, never on the order in which they came and went.
//
// Thread-safe. A search never waits for an update, and sees all of one or none of it.
class DescriptorIndex {
 public:
  // The changes of one update, for one thread at a time.
  class Draft {
   public:
    // Adds a track or replaces it. Tracks of one recording must have the same code.
    void Put(const Facets& track, CodeView code);
    // These pass over a track that is not there.
    void Remove(TrackId id);
    void Rename(TrackId id, const std::string& uri);

   private:
    friend class DescriptorIndex;
    using Rows = absl::flat_hash_map<TrackId, size_t>;

    Draft(IndexVersion& version, Rows& rows) : version_(version), rows_(rows) {}
    void SetRow(size_t row, const Facets& track, CodeView code);

    IndexVersion& version_;
    Rows& rows_;
    std::set<size_t> pages_with_new_rows_;
    bool may_resample_ = false;
  };

  explicit DescriptorIndex(DescriptorSpace space) : space_(std::move(space)) {}

  const DescriptorSpace& space() const { return space_; }

  void Update(const std::function<void(Draft&)>& change);

  // The best by their codes, for RankNeighbours to refine. When every core is scanning, further
  // searches gather and share the next pass over memory.
  ScanAnswer Scan(const SearchRequest& request) const;
  // In no particular order.
  void ForEach(const std::function<void(const Facets&)>& visit) const;

 private:
  struct Waiter {
    const SearchRequest* request;
    bool is_taken = false;
    std::optional<ScanAnswer> answer;
    absl::CondVar wake;
  };

  std::shared_ptr<const IndexVersion> Current() const;

  const DescriptorSpace space_;

  absl::Mutex update_mutex_;
  Draft::Rows rows_ ABSL_GUARDED_BY(update_mutex_);

  mutable absl::Mutex mutex_ ABSL_ACQUIRED_AFTER(update_mutex_);
  std::shared_ptr<const IndexVersion> current_ ABSL_GUARDED_BY(mutex_) =
      std::make_shared<IndexVersion>();
  mutable std::vector<Waiter*> waiting_ ABSL_GUARDED_BY(mutex_);
  mutable int running_passes_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace akin
