#pragma once

#include <chrono>

#include "common/cancellation.h"
#include "common/files.h"
#include "models/sound/listener.h"

namespace akin {

// A confined process that decodes one file after another. It is started when it is needed, and
// again after a failure. For one thread, which must outlive it.
class Decoder {
 public:
  // A process that shows no progress for `patience` has hung.
  explicit Decoder(std::chrono::seconds patience) : patience_(patience) {}
  Decoder(const Decoder&) = delete;
  ~Decoder() { Stop(); }

  // Unless it is running. It fails where the process cannot be confined.
  absl::Status Start();

  // As DecodeAudio. A crash, a hang or an impossible answer is INTERNAL, with Cause::kDecoder.
  absl::Status Decode(int fd, const Listener& listener, const IsCancelled& is_cancelled);

 private:
  void Stop();

  const std::chrono::seconds patience_;
  pid_t pid_ = 0;
  UniqueFd socket_;
};

}  // namespace akin
