#include "client/mpd/player.h"

#include <mpd/client.h>
#include <poll.h>

#include <cmath>

#include "absl/strings/match.h"
#include "common/address.h"

namespace akin {
namespace {

constexpr unsigned kMpdPatienceMs = 20'000;

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

// The library quotes arguments, but a line break in one would start another command.
absl::Status CheckFitsACommand(const std::string& uri) {
  if (!absl::StrContains(uri, '\n')) return absl::OkStatus();
  return NotFound("MPD cannot be told a name with a line break");
}

}  // namespace

MpdPlayer::MpdPlayer(mpd_connection* connection) : connection_(connection, mpd_connection_free) {}

absl::StatusOr<MpdPlayer> MpdPlayer::Connect(const std::string& place) {
  const Address address = Address::Parse(place).value_or(Address{place, 0});
  MpdPlayer player(mpd_connection_new(place.empty() ? nullptr : address.host.c_str(), address.port,
                                      kMpdPatienceMs));
  AKIN_RETURN_IF_ERROR(player.Outcome());
  mpd_connection* mpd = player.connection_.get();
  mpd_connection_set_keepalive(mpd, true);
  // With every tag, a long queue would pass the limit of MPD's replies.
  constexpr mpd_tag_type kWanted = MPD_TAG_TRACK;
  if (mpd_run_clear_tag_types(mpd)) mpd_run_enable_tag_types(mpd, &kWanted, 1);
  AKIN_RETURN_IF_ERROR(player.Outcome());
  return player;
}

bool MpdPlayer::is_broken() const {
  return mpd_connection_get_error(connection_.get()) != MPD_ERROR_SUCCESS;
}

absl::Status MpdPlayer::Outcome() {
  if (!is_broken()) return absl::OkStatus();
  mpd_connection* mpd = connection_.get();
  const std::string cause = mpd_connection_get_error_message(mpd);
  if (mpd_connection_get_error(mpd) != MPD_ERROR_SERVER) {
    return absl::UnavailableError("MPD does not answer (" + cause +
                                  "); check that it runs where --mpd or MPD_HOST says");
  }
  const mpd_server_error code = mpd_connection_get_server_error(mpd);
  mpd_connection_clear_error(mpd);
  if (code == MPD_SERVER_ERROR_PASSWORD || code == MPD_SERVER_ERROR_PERMISSION)
    return absl::PermissionDeniedError("MPD says: " + cause + "; set MPD_HOST to PASSWORD@HOST");
  if (code == MPD_SERVER_ERROR_NO_EXIST) return NotFound("MPD says: ", cause);
  return FailedPrecondition("MPD says: ", cause);
}

absl::StatusOr<std::vector<MpdSong>> MpdPlayer::ReceiveSongs() {
  std::vector<MpdSong> songs;
  while (const Owned<mpd_song> song{mpd_recv_song(connection_.get()), mpd_song_free}) {
    const char* number = mpd_song_get_tag(song.get(), MPD_TAG_TRACK, 0);
    songs.push_back({mpd_song_get_uri(song.get()), mpd_song_get_id(song.get()),
                     static_cast<double>(mpd_song_get_start(song.get())),
                     mpd_song_get_duration_ms(song.get()) / 1000.0,
                     number == nullptr ? 0 : std::atoi(number)});
  }
  mpd_response_finish(connection_.get());
  AKIN_RETURN_IF_ERROR(Outcome());
  return songs;
}

absl::StatusOr<MpdState> MpdPlayer::State() {
  while (true) {
    const Owned<mpd_status> owned(mpd_run_status(connection_.get()), mpd_status_free);
    AKIN_RETURN_IF_ERROR(Outcome());
    const mpd_status* status = owned.get();
    const unsigned version = mpd_status_get_queue_version(status);
    if (queue_version_ != version) {
      mpd_send_list_queue_meta(connection_.get());
      AKIN_ASSIGN_OR_RETURN(queue_, ReceiveSongs());
      queue_version_ = version;
      continue;
    }
    const mpd_state playback = mpd_status_get_state(status);
    return MpdState{queue_,
                    static_cast<size_t>(mpd_status_get_song_pos(status)),
                    playback == MPD_STATE_PLAY    ? MpdState::kPlaying
                    : playback == MPD_STATE_PAUSE ? MpdState::kPaused
                                                  : MpdState::kStopped,
                    mpd_status_get_elapsed_ms(status) / 1000.0,
                    mpd_status_get_next_song_pos(status) >= 0,
                    mpd_status_get_random(status),
                    mpd_status_get_repeat(status) &&
                        (!mpd_status_get_consume(status) || mpd_status_get_single(status))};
  }
}

absl::StatusOr<std::vector<MpdSong>> MpdPlayer::SongsIn(const std::string& folder) {
  AKIN_RETURN_IF_ERROR(CheckFitsACommand(folder));
  mpd_send_list_meta(connection_.get(), folder.c_str());
  return ReceiveSongs();
}

absl::StatusOr<unsigned> MpdPlayer::Append(const std::string& uri, const TimeRange& part) {
  AKIN_RETURN_IF_ERROR(CheckFitsACommand(uri));
  const int id = mpd_run_add_id(connection_.get(), uri.c_str());
  if (id >= 0 && std::isfinite(part.end_seconds)) {
    mpd_run_range_id(connection_.get(), id, static_cast<float>(part.start_seconds),
                     static_cast<float>(part.end_seconds));
  }
  AKIN_RETURN_IF_ERROR(Outcome());
  return id;
}

absl::Status MpdPlayer::Remove(unsigned id) {
  mpd_run_delete_id(connection_.get(), id);
  const absl::Status status = Outcome();
  return absl::IsNotFound(status) ? absl::OkStatus() : status;
}

absl::Status MpdPlayer::AwaitChange(std::optional<std::chrono::milliseconds> longest) {
  mpd_connection* mpd = connection_.get();
  mpd_send_idle_mask(mpd, static_cast<mpd_idle>(MPD_IDLE_DATABASE | MPD_IDLE_OPTIONS |
                                                MPD_IDLE_PLAYER | MPD_IDLE_QUEUE));
  AKIN_RETURN_IF_ERROR(Outcome());
  pollfd answer{mpd_connection_get_fd(mpd), POLLIN, 0};
  if (poll(&answer, 1, longest ? static_cast<int>(longest->count()) : -1) <= 0)
    mpd_send_noidle(mpd);
  mpd_response_finish(mpd);
  return Outcome();
}

}  // namespace akin
