#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/status.h"
#include "common/time_range.h"

struct mpd_connection;

namespace akin {

struct MpdSong {
  // Relative to MPD's music folder, or the URL of a stream.
  std::string uri;
  // In the queue. It holds until MPD restarts.
  unsigned id = 0;
  double start_seconds = 0;
  double duration_seconds = 0;
  int track_number = 0;
};

struct MpdState {
  enum Playback { kStopped, kPaused, kPlaying };

  // Null if there is none.
  const MpdSong* current() const { return position < queue.size() ? &queue[position] : nullptr; }

  std::vector<MpdSong> queue;
  size_t position = SIZE_MAX;
  Playback playback = kStopped;
  double elapsed_seconds = 0;
  bool has_next = false;
  bool is_random = false;
  // The queue repeats and nothing consumes it, so it never runs dry.
  bool loops = false;
};

// A connection to MPD, for one thread.
class MpdPlayer {
 public:
  // `place` is HOST:PORT, HOST or a socket's path; if it is empty, MPD_HOST and MPD_PORT tell.
  // PERMISSION_DENIED, here and below, is for a password that is wrong or lacking.
  static absl::StatusOr<MpdPlayer> Connect(const std::string& place);

  // After a failure: whether only a new connection can help.
  bool is_broken() const;

  absl::StatusOr<MpdState> State();
  // Of a folder in MPD's database, as a cue sheet is one.
  absl::StatusOr<std::vector<MpdSong>> SongsIn(const std::string& folder);
  // At the end of the queue. Gives its id there, or NOT_FOUND if MPD has no such song.
  absl::StatusOr<unsigned> Append(const std::string& uri, const TimeRange& part = {});
  // Passes over one that is gone.
  absl::Status Remove(unsigned id);
  // Returns at once if playback, the queue, the modes or the database changed since the last time.
  absl::Status AwaitChange(std::optional<std::chrono::milliseconds> longest);

 private:
  explicit MpdPlayer(mpd_connection* connection);

  // Of the commands since the last time.
  absl::Status Outcome();
  absl::StatusOr<std::vector<MpdSong>> ReceiveSongs();

  std::unique_ptr<mpd_connection, void (*)(mpd_connection*)> connection_;
  // Fetched again only when MPD's number for it changes.
  std::vector<MpdSong> queue_;
  std::optional<unsigned> queue_version_;
};

}  // namespace akin
