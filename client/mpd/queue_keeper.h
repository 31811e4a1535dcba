#pragma once

#include <chrono>
#include <set>

#include "client/mpd/evening.h"
#include "client/mpd/music_directory.h"

namespace akin {

// Decides what to add to MPD's queue and what to take back. It goes by MPD's state and never by its
// events, so it may be called at any time, and go on after any failure.
class QueueKeeper {
 public:
  // The first two must outlive it. `wishes` has the filter and the rules of the mix.
  QueueKeeper(const Client& client, const MusicDirectory& directory, v1::PlaylistRequest wishes,
              Evening evening);

  const Evening& evening() const { return evening_; }

  // Before the first look through each new connection.
  void Reconnect();
  // Learns from what has happened, and sees that `ahead` songs follow the current one.
  absl::Status Tend(MpdPlayer& player, int ahead);
  // Adds up to `count` songs like the current one.
  absl::Status QueueMix(MpdPlayer& player, int count);

 private:
  // How far the current song had come at the last look.
  struct Progress {
    unsigned id;
    double elapsed_seconds;
    double duration_seconds;
    std::optional<std::chrono::steady_clock::time_point> playing_since;

    bool WasSkipped() const;
  };

  // Null for one of the user's.
  Evening::Queued* Own(unsigned id);
  void FindOwnEntries(const MpdState& state);
  void FollowPlayback(const MpdState& state);
  void OnLeft(const Progress& song, const MpdState& state);
  // The part of a look that needs the library.
  absl::Status LearnUsersSongs(const MpdState& state);
  // Marks for replacement those of akin's that would keep the user's songs waiting.
  void GiveWayToUser(const MpdState& state);
  int CountUpcoming(const MpdState& state);
  // Gives how many it added.
  absl::StatusOr<int> Extend(MpdPlayer& player, int count, bool may_repeat);
  // Sees that one song follows, when no new one is left.
  absl::Status MakeDo(MpdPlayer& player, const MpdState& state);
  absl::Status TakeBack(MpdPlayer& player);

  const Client& client_;
  const MusicDirectory& directory_;
  v1::PlaylistRequest wishes_;
  Evening evening_;

  bool is_new_connection_ = true;
  std::optional<Progress> progress_;
  // The user's choice, until the library has told what it is.
  std::optional<MpdSong> pick_;
  // The user's entries that are in the history already.
  std::set<unsigned> noted_ids_;
};

}  // namespace akin
