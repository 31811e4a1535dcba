#pragma once

#include <filesystem>
#include <list>

#include "server/edge/spool.h"

namespace akin {

// The memory and the disk that all open uploads share. Thread-safe.
//
// No upload waits for room. Uploads rank, writers before questions and then the older first, and
// one that lacks room takes it from those below it, which end as overloaded. So the first in rank
// always gets through, and questions can neither hold up a writer nor fill the disk.
class UploadRoom {
 public:
  struct Limits {
    // For all together. One upload counts for half of it at most, so that a larger backup fits too.
    int64_t budget_bytes = int64_t{16} << 30;
    // So much of that may be in memory, which lets questions go on when the disk is full.
    int64_t memory_bytes = 256 << 20;
    int64_t memory_bytes_each = 96 << 20;
    // Of the disk's free space, this much is left to the library; on a fuller disk, half.
    int64_t reserve_bytes = int64_t{1} << 30;
  };

  // One upload's part of the room, for one thread.
  class Share {
   public:
    struct Kind {
      bool is_writer = false;
      // It is on disk from the start, under a name.
      bool is_named = false;
    };

    Share(UploadRoom& room, Kind kind);
    ~Share();

    // Makes sure of room for so many bytes in all. It fails as overloaded if other uploads hold
    // that, and as a full disk if there would be none without them.
    absl::Status Claim(int64_t bytes);
    // Claims what it needs.
    absl::Status Append(absl::string_view bytes);
    // After the last bytes. From here on a writer keeps its room. A question may still lose it, so
    // its answer counts only if the spool has not been dropped by then.
    absl::Status Complete();

    const Spool& spool() const { return spool_; }

   private:
    friend class UploadRoom;

    UploadRoom& room_;
    const Kind kind_;
    Spool spool_;
  };

  // Uploads that do not fit in memory go into `folder`.
  UploadRoom(std::filesystem::path folder, const Limits& limits)
      : folder_(std::move(folder)), limits_(limits) {}

  int64_t claimed_bytes() const;

 private:
  enum class Space { kMemory, kDisk, kBudget };

  struct Holder {
    Share* share;
    Space place;
    int64_t bytes = 0;
    bool is_secure = false;
  };
  using Holders = std::list<Holder>;

  // Gives the place that the upload belongs in.
  absl::StatusOr<Space> Grant(const Share& share, int64_t bytes);
  // Whether `asker` then fits into `space`. If it would not, nobody is dropped.
  bool DropUntilItFits(Holders::iterator asker, Space space, int64_t capacity_bytes)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  int64_t Weight(const Holder& holder, Space space) const;
  int64_t HeldBytes(Space space) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  int64_t DiskCapacityBytes() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  Holders::iterator Find(const Share& share) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const std::filesystem::path folder_;
  const Limits limits_;

  mutable absl::Mutex mutex_;
  Holders holders_ ABSL_GUARDED_BY(mutex_);  // By rank.
};

}  // namespace akin
