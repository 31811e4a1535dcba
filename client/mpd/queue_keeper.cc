#include "client/mpd/queue_keeper.h"

#include "absl/strings/match.h"
#include "client/mpd/next_tracks.h"
#include "client/players/location.h"
#include "common/json.h"

namespace akin {
namespace {

constexpr double kShareThatIsNoSkip = 0.5;
constexpr size_t kSkipsRemembered = 5;
// Of akin's own, for going back.
constexpr size_t kPlayedEntriesKept = 100;
// Of a long queue, so many from the end count as heard.
constexpr size_t kUsersEntriesNoted = 1000;
// Before it takes MPD's folder for the wrong one.
constexpr int kMaxUnknownInARow = 20;

}  // namespace

QueueKeeper::QueueKeeper(const Client& client, const MusicDirectory& directory,
                         v1::PlaylistRequest wishes, Evening evening)
    : client_(client),
      directory_(directory),
      wishes_(std::move(wishes)),
      evening_(std::move(evening)) {
  v1::Criteria& only = *wishes_.mutable_query()->mutable_filter()->mutable_include();
  if (!only.uri_prefixes().empty()) return;
  for (const std::string& prefix : directory.UriPrefixes()) only.add_uri_prefixes(prefix);
}

bool QueueKeeper::Progress::WasSkipped() const {
  const auto now = std::chrono::steady_clock::now();
  const std::chrono::duration<double> since = now - playing_since.value_or(now);
  return elapsed_seconds + since.count() < kShareThatIsNoSkip * duration_seconds;
}

void QueueKeeper::Reconnect() {
  is_new_connection_ = true;
  progress_.reset();
  noted_ids_.clear();
}

Evening::Queued* QueueKeeper::Own(unsigned id) {
  const auto entry = std::ranges::find(evening_.queued, id, &Evening::Queued::id);
  return entry == evening_.queued.end() ? nullptr : &*entry;
}

void QueueKeeper::FindOwnEntries(const MpdState& state) {
  std::erase_if(evening_.queued, [&](Evening::Queued& own) {
    const auto holds_it = [&](size_t place) {
      return place < state.queue.size() && state.queue[place].uri == own.uri;
    };
    const size_t by_id = std::ranges::find(state.queue, own.id, &MpdSong::id) - state.queue.begin();
    if (holds_it(by_id)) {
      own.position = by_id;
    } else if (is_new_connection_ && holds_it(own.position)) {
      own.id = state.queue[own.position].id;
    } else {
      return true;
    }
    return false;
  });
  is_new_connection_ = false;
}

void QueueKeeper::OnLeft(const Progress& song, const MpdState& state) {
  const Evening::Queued* own = Own(song.id);
  if (own == nullptr || own->is_stale || own->track_id == evening_.anchor.track_id()) return;
  if (!song.WasSkipped()) {
    evening_.heard_through = own->track_id;
    return;
  }
  evening_.skipped.push_back(own->track_id);
  if (evening_.skipped.size() > kSkipsRemembered) evening_.skipped.erase(evening_.skipped.begin());
  // The very next one stays, since a second skip may reach it at any moment.
  for (size_t place = state.position + 2; place < state.queue.size(); ++place) {
    if (Evening::Queued* later = Own(state.queue[place].id); later != nullptr && !later->has_played)
      later->is_stale = true;
  }
}

void QueueKeeper::FollowPlayback(const MpdState& state) {
  const MpdSong* song = state.current();
  const std::optional<Progress> before = std::exchange(progress_, std::nullopt);
  const bool is_heard = song != nullptr && state.playback != MpdState::kStopped;
  // In consume mode, the song that was left is no longer in the queue.
  if (is_heard && before && before->id != song->id) OnLeft(*before, state);
  FindOwnEntries(state);
  if (!is_heard) return;
  progress_ = {song->id, state.elapsed_seconds, song->duration_seconds, std::nullopt};
  if (state.playback == MpdState::kPlaying)
    progress_->playing_since = std::chrono::steady_clock::now();
  const bool has_same_name = std::exchange(evening_.current_uri, song->uri) == song->uri;
  if (has_same_name && (!before || before->id == song->id)) return;
  Evening::Queued* own = Own(song->id);
  if (own != nullptr && !std::exchange(own->has_played, true)) return;
  pick_ = *song;
}

absl::Status QueueKeeper::LearnUsersSongs(const MpdState& state) {
  std::vector<MpdSong> songs;
  std::set<unsigned> users_ids;
  for (const MpdSong& song :
       std::span(state.queue).last(std::min(state.queue.size(), kUsersEntriesNoted))) {
    if (Own(song.id) != nullptr) continue;
    users_ids.insert(song.id);
    if (!noted_ids_.contains(song.id)) songs.push_back(song);
  }
  if (pick_) songs.push_back(*pick_);
  if (songs.empty()) return absl::OkStatus();
  AKIN_ASSIGN_OR_RETURN(const std::vector<int64_t> ids, directory_.TrackIdsOf(songs));
  for (const int64_t id : ids) {
    if (id != 0) evening_.Note(id);
  }
  noted_ids_ = std::move(users_ids);
  if (!pick_) return absl::OkStatus();

  v1::Seed anchor;
  if (ids.back() != 0) {
    anchor.set_track_id(ids.back());
  } else if (const std::filesystem::path file = directory_.FileOf(*pick_); !file.empty()) {
    v1::DescribeRequest::Header header;
    header.set_kind(wishes_.query().kind());
    absl::StatusOr<v1::Description> heard = client_.server.Upload(header, file);
    if (IsOutage(heard.status())) return heard.status();
    if (heard.ok()) *anchor.mutable_description() = *std::move(heard);
  }
  if (anchor.seed_case() == v1::Seed::SEED_NOT_SET && !absl::StrContains(pick_->uri, "://"))
    Remark(absl::StrCat("akin: cannot hear ", pick_->uri, "; is it under MUSIC_DIR?"));
  pick_.reset();
  // A stream, or what cannot be heard, leaves the course as it was.
  if (anchor.seed_case() == v1::Seed::SEED_NOT_SET) return absl::OkStatus();
  evening_.anchor = std::move(anchor);
  evening_.heard_through = 0;
  evening_.skipped.clear();
  for (Evening::Queued& own : evening_.queued) own.is_stale = !own.has_played;
  return absl::OkStatus();
}

void QueueKeeper::GiveWayToUser(const MpdState& state) {
  if (state.is_random) return;
  size_t end = state.queue.size();
  while (end > 0 && Own(state.queue[end - 1].id) != nullptr) --end;
  for (Evening::Queued& own : evening_.queued) {
    if (own.position > state.position && own.position < end && !own.has_played) own.is_stale = true;
  }
}

int QueueKeeper::CountUpcoming(const MpdState& state) {
  if (state.is_random) return state.has_next ? INT32_MAX : 0;
  const auto stays = [&](const MpdSong& song) {
    const Evening::Queued* own = Own(song.id);
    return own == nullptr || !own->is_stale || own->has_played;
  };
  return static_cast<int>(
      std::ranges::count_if(std::span(state.queue).subspan(state.position + 1), stays));
}

absl::StatusOr<int> QueueKeeper::Extend(MpdPlayer& player, int count, bool may_repeat) {
  int added = 0;
  for (int unknown = 0; added < count;) {
    AKIN_ASSIGN_OR_RETURN(const std::vector<v1::Track> tracks,
                          NextTracks(client_, wishes_, count - added, may_repeat, evening_));
    if (tracks.empty()) break;
    for (const v1::Track& track : tracks) {
      const absl::StatusOr<MpdSong> entry = directory_.Enqueue(track, player);
      if (!absl::IsNotFound(entry.status())) AKIN_RETURN_IF_ERROR(entry.status());
      evening_.Note(track.id());
      if (entry.ok()) {
        evening_.queued.push_back({track.id(), entry->uri, entry->id});
        client_.json ? PrintJson(track) : Print(LabelOf(track) + "\n");
        ++added;
        unknown = 0;
      } else if (++unknown == kMaxUnknownInARow) {
        return FailedPrecondition("MPD does not have songs such as ", DisplayName(track.uri()),
                                  "; check MUSIC_DIR, and run `mpc update`");
      }
    }
  }
  return added;
}

absl::Status QueueKeeper::MakeDo(MpdPlayer& player, const MpdState& state) {
  // What was to be replaced has not played yet, and so is better than a repeat.
  for (Evening::Queued& own : evening_.queued) {
    if (!own.is_stale || own.has_played) continue;
    if (own.position > state.position && !state.is_random) {
      own.is_stale = false;
      return absl::OkStatus();
    }
    std::erase(evening_.history, own.track_id);
  }
  AKIN_ASSIGN_OR_RETURN(const int added, Extend(player, 1, true));
  return added > 0 ? absl::OkStatus() : NotFound("no track under MUSIC_DIR passes the filters");
}

absl::Status QueueKeeper::TakeBack(MpdPlayer& player) {
  AKIN_ASSIGN_OR_RETURN(const MpdState state, player.State());
  FollowPlayback(state);
  // A further skip has outdated the replacements too. The next look brings others.
  if (progress_ && CountUpcoming(state) == 0) return absl::OkStatus();
  size_t behind = std::ranges::count_if(evening_.queued, [&](const Evening::Queued& own) {
    return own.has_played || (!state.is_random && own.position < state.position);
  });
  for (const Evening::Queued& own : evening_.queued) {
    if (own.position == state.position) continue;
    if (own.is_stale && !own.has_played) {
      // Any other may have played between two looks.
      const bool is_unheard = !state.is_random && own.position > state.position;
      if (is_unheard &&
          std::ranges::count(evening_.queued, own.track_id, &Evening::Queued::track_id) == 1)
        std::erase(evening_.history, own.track_id);
    } else if (behind > kPlayedEntriesKept && (own.has_played || own.position < state.position)) {
      --behind;
    } else {
      continue;
    }
    AKIN_RETURN_IF_ERROR(player.Remove(own.id));
  }
  return absl::OkStatus();
}

absl::Status QueueKeeper::Tend(MpdPlayer& player, int ahead) {
  AKIN_ASSIGN_OR_RETURN(const MpdState state, player.State());
  FollowPlayback(state);
  if (!progress_) return absl::OkStatus();
  if (state.loops)
    return FailedPrecondition("nothing is added while MPD repeats; try `mpc repeat off`");
  AKIN_RETURN_IF_ERROR(LearnUsersSongs(state));
  GiveWayToUser(state);
  if (const int upcoming = CountUpcoming(state); upcoming < ahead) {
    AKIN_ASSIGN_OR_RETURN(const int added, Extend(player, ahead - upcoming, false));
    if (upcoming + added == 0) AKIN_RETURN_IF_ERROR(MakeDo(player, state));
  }
  // Only now, so that the queue is never dry between.
  return TakeBack(player);
}

absl::Status QueueKeeper::QueueMix(MpdPlayer& player, int count) {
  AKIN_ASSIGN_OR_RETURN(const MpdState state, player.State());
  if (state.current() == nullptr)
    return FailedPrecondition("MPD has no current song; play one first");
  pick_ = *state.current();
  AKIN_RETURN_IF_ERROR(LearnUsersSongs(state));
  AKIN_ASSIGN_OR_RETURN(const int added, Extend(player, count, false));
  if (added == 0) return NotFound("no further track under MUSIC_DIR passes the filters");
  Remark(Counted(added, "track") + " queued");
  return absl::OkStatus();
}

}  // namespace akin
