#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <vector>

#include "common/cancellation.h"
#include "common/status.h"
#include "models/audio/sound.h"

namespace akin {

// The two questions that DecodeAudio asks its caller.
struct Listener {
  // Which stretches to hear, best in rising order. None ends the call before anything is decoded.
  std::function<absl::StatusOr<std::vector<TimeRange>>(const SourceInfo&)> choose;
  // The sounds of each stretch in turn, or why it lacks one. A failure returned ends the call.
  std::function<absl::Status(size_t stretch_index, absl::StatusOr<Sounds> sounds)> hear;
  // Every stretch is heard in each of these ways, just as if no other were asked for. There is at
  // least one, and all are valid. They are read once `choose` has answered.
  std::set<Excerpting> excerptings = {Excerpting()};
};

// The one way from bytes to sound. It reads nothing but `fd`, a seekable file, in memory that does
// not grow with its length. INVALID_ARGUMENT says what is wrong with the audio. Thread-safe.
absl::Status DecodeAudio(int fd, const Listener& listener,
                         const IsCancelled& is_cancelled = NeverCancelled);

// A whole file heard as one track.
struct FileSounds {
  SourceInfo info;
  Sounds sounds;
};
absl::StatusOr<FileSounds> HearFile(const std::filesystem::path& path,
                                    const std::set<Excerpting>& excerptings);

// The same, in the standard way alone.
struct Recording {
  SourceInfo info;
  Sound sound;
};
absl::StatusOr<Recording> DecodeFile(const std::filesystem::path& path);

// The start of a file as it is, with its silences and at its own level, for training.
struct RawAudio {
  SourceInfo info;
  std::vector<float> samples;  // Mono, at kSampleRateHz.
};
absl::StatusOr<RawAudio> DecodeRaw(const std::filesystem::path& path, double max_seconds);

}  // namespace akin
