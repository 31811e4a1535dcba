#pragma once

#include <map>

#include "absl/synchronization/mutex.h"
#include "client/rpc/client.h"
#include "client/subsonic/songs.h"
#include "common/track_labels.h"

namespace akin {

// FAILED_PRECONDITION, which says what to do, if no track is linked to the server.
absl::Status CheckIsAdded(const Client& client, const SubsonicSite& site);

// Which of a server's songs each track is: as its labels say, and as a run finds it. Thread-safe.
class SongLinks {
 public:
  // Both must outlive it, and so must the songs that it is given.
  SongLinks(const Client& client, const SubsonicSite& site) : client_(client), site_(site) {}

  // Those of a track that is these songs. For none, they remove the link.
  TrackLabels LabelsFor(std::span<const SubsonicSong* const> songs) const;

  void Link(const v1::Track& track, const SubsonicSong& song);
  // As one that is no song, unless it is linked too.
  void Unlink(const v1::Track& track);
  bool IsLinked(int64_t track_id) const;
  // Edits the labels that have come to differ.
  absl::Status Store();

 private:
  struct Entry {
    TrackLabels stored;
    std::vector<const SubsonicSong*> songs;
  };

  Entry& Touch(const v1::Track& track) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Client& client_;
  const SubsonicSite& site_;
  mutable absl::Mutex mutex_;
  std::map<int64_t, Entry> entries_ ABSL_GUARDED_BY(mutex_);
  std::vector<int64_t> touched_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace akin
