#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <set>

#include "absl/container/flat_hash_map.h"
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
    // These two pass over a track that is not there.
    void Retag(const Facets& track);
    void Remove(TrackId id);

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

  // Best first; fewer than asked for only when no more are accepted. When every core is scanning,
  // further searches gather and share the next pass over memory.
  SearchResult Search(const SearchRequest& request) const;

 private:
  struct Waiter {
    const SearchRequest* request;
    bool is_taken = false;
    std::optional<SearchResult> answer;
    std::condition_variable wake;
  };

  std::shared_ptr<const IndexVersion> Current() const;

  const DescriptorSpace space_;

  std::mutex update_mutex_;
  Draft::Rows rows_;  // Guarded by update_mutex_.

  mutable std::mutex mutex_;
  // Guarded by mutex_.
  std::shared_ptr<const IndexVersion> current_ = std::make_shared<IndexVersion>();
  mutable std::vector<Waiter*> waiting_;
  mutable int running_passes_ = 0;
};

}  // namespace akin
