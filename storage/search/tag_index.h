#pragma once

#include <map>

#include "absl/synchronization/mutex.h"
#include "storage/filter.h"
#include "storage/search/facet_table.h"
#include "storage/search/text_query.h"
#include "storage/search/track_index.h"
#include "storage/search/word_table.h"

namespace akin {

// Finds tracks by words and filters, missing ones too. Thread-safe.
class TagIndex : public TrackIndex {
 public:
  struct Hit {
    TrackId id;
    bool is_missing;
    // See TextQuery.
    int score;
    absl::string_view search_text;
  };

  // In the order of their ids, from the first above `after`, until `visit` returns false. The sieve
  // has found its sources.
  void Find(const TextQuery& text, const Sieve& sieve, TrackId after,
            const std::function<bool(const Hit&)>& visit) const;

  std::optional<IndexEntry> EntryOf(const Track& track,
                                    std::span<const float> descriptor) const override;
  void Replace(std::span<const TrackId> ids, std::span<const IndexEntry> entries) override;
  absl::Status Save(const EntryFeed& more, const IsCancelled& is_cancelled,
                    IndexFileWriter& file) const override;
  std::unique_ptr<TrackIndex> Open(IndexFile& file) const override;
  // As it was saved.
  size_t size() const override { return facets_.size(); }

 private:
  // What has taken the place of the saved row with its id, if any. Null for a track that has gone.
  using Changes = std::map<TrackId, std::shared_ptr<const IndexEntry>>;

  std::shared_ptr<const Changes> LatestChanges() const;
  // Of `rows` those that still stand, and the changed entries among them, until either says false.
  void Merge(const RowMask& rows, TrackId after, const std::function<bool(size_t)>& visit_row,
             const std::function<bool(const IndexEntry&)>& visit_entry) const;

  std::optional<IndexFile> file_;
  // Rising by id.
  FacetTable facets_;
  WordTable words_;
  std::span<const uint8_t> are_missing_;

  mutable absl::Mutex mutex_;
  std::shared_ptr<const Changes> changes_ ABSL_GUARDED_BY(mutex_) = std::make_shared<Changes>();
};

}  // namespace akin
