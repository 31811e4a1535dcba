#pragma once

#include <chrono>

#include "common/cancellation.h"
#include "common/cause.h"
#include "models/sound/listener.h"
#include "server/decoder/wire.h"

namespace akin {

inline absl::Status DecoderFailure(absl::string_view what) {
  return WithCause(absl::InternalError(absl::StrCat("the decoder ", what)), Cause::kDecoder);
}

// The server's side of one job. A file may have taken the decoder over, so all that it says is
// checked before the listener hears of it.
class DecoderSession {
 public:
  DecoderSession(int socket, std::chrono::seconds patience, IsCancelled is_cancelled);
  DecoderSession(const DecoderSession&) = delete;

  // In place of Run, for a process that has just started.
  absl::Status AwaitReady();
  absl::Status Run(int fd, const Listener& listener);
  // Whether the process is ready for another job.
  bool has_ended() const { return has_ended_; }

 private:
  using Clock = std::chrono::steady_clock;

  // One without sound does not end the job.
  struct Stretch {
    absl::StatusOr<Sounds> sounds;
  };

  absl::Status Converse(int fd, const Listener& listener);
  absl::Status CheckPatience() const;
  // Passes over heartbeats.
  absl::StatusOr<v1::DecoderReport> NextReport();
  absl::StatusOr<Sound> ReceiveSound(const v1::DecoderReport::Outcome& stretch,
                                     const Excerpting& excerpting) const;
  absl::StatusOr<Stretch> ReceiveStretch(const std::set<Excerpting>& excerptings);

  const Wire wire_;
  const std::chrono::seconds patience_;
  const IsCancelled is_cancelled_;
  const Clock::time_point started_ = Clock::now();
  Clock::time_point last_sign_of_life_ = started_;
  bool has_ended_ = false;
};

}  // namespace akin
