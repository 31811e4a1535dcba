#pragma once

#include <atomic>
#include <optional>

#include "absl/synchronization/mutex.h"
#include "common/files.h"

namespace akin {

// The bytes of one upload as a seekable file, in memory until it is moved to a disk. It is filled
// and read by one call, and another thread may drop it meanwhile.
class Spool {
 public:
  Spool();

  // Failures are worded for a caller, who knows nothing of the server's folders.
  absl::Status Append(absl::string_view bytes);
  // Without a name, the file vanishes even after a crash.
  absl::Status MoveTo(const std::filesystem::path& folder, bool is_named);

  // Frees the bytes at once, even if the file is being read. Later ones are discarded.
  void Drop();
  bool is_dropped() const { return is_dropped_; }

  int64_t size_bytes() const { return size_bytes_; }
  int64_t bytes_on_disk() const { return is_on_disk_ ? size_bytes_.load() : 0; }
  bool is_on_disk() const { return is_on_disk_; }
  int fd() const;
  // Opens the file. Only a named one will do for SQLite.
  std::string path() const;

 private:
  int Descriptor() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status Move(const std::filesystem::path& folder, bool is_named);

  mutable absl::Mutex mutex_;
  UniqueFd nameless_ ABSL_GUARDED_BY(mutex_);
  std::optional<TemporaryFile> named_ ABSL_GUARDED_BY(mutex_);
  // Read without the mutex, which is held while the disk is written.
  std::atomic<int64_t> size_bytes_ = 0;
  std::atomic<bool> is_on_disk_ = false;
  std::atomic<bool> is_dropped_ = false;
};

}  // namespace akin
