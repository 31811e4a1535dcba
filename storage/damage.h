#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/synchronization/mutex.h"

namespace akin {

// What reads have found wrong with the stored data, and gone on past. Thread-safe.
class Damage {
 public:
  void NoteTrack(int64_t id);
  // Something that cannot be put down to a track, such as "an index".
  void NotePart(const std::string& part);
  void NoteAll(const Damage& other);
  // The track has been mended or removed.
  void Forget(int64_t id);

  // Those that have been noted. Nothing if a part has.
  std::optional<std::vector<int64_t>> OnlyTracks() const;
  // Both are in words fit for a user, and empty when there is none: a list, and a sentence.
  std::string Names() const;
  std::string Describe() const;

 private:
  mutable absl::Mutex mutex_;
  std::set<int64_t> tracks_ ABSL_GUARDED_BY(mutex_);
  std::set<std::string> parts_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace akin
