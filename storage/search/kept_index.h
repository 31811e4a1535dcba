#pragma once

#include <atomic>

#include "absl/synchronization/mutex.h"
#include "storage/search/index_feed.h"

namespace akin {

// An index as a cache of a catalogue. It is saved in a file, catches up from the log of changes,
// and is built afresh if either cannot be trusted. Writers never touch it. Thread-safe.
class KeptIndex {
 public:
  struct Settings {
    // Holds no track, and makes the others.
    std::shared_ptr<TrackIndex> empty;
    // Whose descriptors it needs, if any.
    std::optional<Role> role;
    // Names what its contents depend on, besides this release and the tracks.
    std::string maker;
    std::filesystem::path path;
    // About what saving takes of the disk.
    size_t bytes_per_track = 500;
    // It is saved again after this many changes, or one in 128 tracks if that is more. A library
    // with fewer tracks is read in a moment, and has no file.
    size_t least_to_save = 2000;
    // For the operator.
    std::function<void(const std::string&)> log = [](const std::string& /*line*/) {};
  };

  explicit KeptIndex(Settings settings);

  // With every write that has been acknowledged. What it lacks through damage is added to `damage`.
  absl::StatusOr<std::shared_ptr<const TrackIndex>> Current(const OpenReader& open, Damage& damage);

  // The same, but null unless it is at this revision already.
  std::shared_ptr<const TrackIndex> At(const Revision& revision, Damage& damage) const;

  // For one thread in the background: catches up, and saves if that is due. One that nobody has
  // asked for is left alone unless the library has just gone quiet, and then only its file is kept
  // fresh.
  absl::Status Tend(const OpenReader& open, bool has_gone_quiet, const IsCancelled& is_cancelled);
  // Tend will keep it loaded, as after Current.
  void Want() { is_wanted_ = true; }

 private:
  struct State {
    std::shared_ptr<TrackIndex> index;
    Revision revision = {};
    std::shared_ptr<Damage> damage = std::make_shared<Damage>();
    size_t unsaved_count = 0;
  };

  State Published() const;
  void Publish(State state);
  absl::StatusOr<State> Follow(const OpenReader& open, const IsCancelled& is_cancelled);
  // False if the log cannot tell it how.
  absl::StatusOr<bool> CatchUp(const OpenReader& open, State& state) const;
  absl::Status Reread(const OpenReader& open, std::span<const TrackId> ids, State& state) const;
  // How many tracks a saved index with this stamp is behind; an error if it is of no use.
  absl::StatusOr<size_t> Lag(const OpenReader& open, const IndexStamp& stamp) const;
  absl::StatusOr<State> Load(const OpenReader& open) const;
  absl::StatusOr<State> Adopt(const OpenReader& open, IndexFile file) const;
  absl::StatusOr<State> Build(const OpenReader& open, const IsCancelled& is_cancelled) const;
  // Of `state` and `more`; in memory if the disk will not take it.
  absl::StatusOr<State> Rewrite(const OpenReader& open, const State& state, const EntryFeed& more,
                                size_t track_count, const IsCancelled& is_cancelled) const;
  absl::StatusOr<IndexFile> Write(const OpenReader& open, const State& state, const EntryFeed& more,
                                  const std::filesystem::path& path,
                                  const IsCancelled& is_cancelled) const;
  bool HasRoomFor(size_t track_count) const;
  size_t DueCount(size_t track_count) const;

  const Settings settings_;
  const uint64_t maker_;
  std::atomic<bool> is_wanted_ = false;

  // Held while the index loads or catches up.
  absl::Mutex follow_mutex_;
  mutable absl::Mutex mutex_ ABSL_ACQUIRED_AFTER(follow_mutex_);
  State state_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace akin
