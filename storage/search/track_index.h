#pragma once

#include <functional>

#include "common/cancellation.h"
#include "storage/search/index_file.h"

namespace akin {

// What an index keeps of a track.
struct IndexEntry {
  Facets facets;
  bool is_missing = false;
  // A code, or text.
  std::string content;
};

// Gives entries to `take`, in the order of their ids.
using EntryFeed = std::function<absl::Status(const std::function<void(const IndexEntry&)>& take)>;

// What KeptIndex needs of an index to save it and keep it in step with a catalogue. Thread-safe.
class TrackIndex {
 public:
  virtual ~TrackIndex() = default;

  // Nothing for a track that it leaves out.
  virtual std::optional<IndexEntry> EntryOf(const Track& track,
                                            std::span<const float> descriptor) const = 0;
  // All at once: those with these ids go, unless they are among the entries. Both rise by id.
  virtual void Replace(std::span<const TrackId> ids, std::span<const IndexEntry> entries) = 0;

  // Its tracks, and then `more`, whose ids are higher. Changes may go on meanwhile.
  virtual absl::Status Save(const EntryFeed& more, const IsCancelled& is_cancelled,
                            IndexFileWriter& file) const = 0;
  // Another of its kind, from what one has saved.
  virtual std::unique_ptr<TrackIndex> Open(IndexFile& file) const = 0;
  virtual size_t size() const = 0;
};

}  // namespace akin
