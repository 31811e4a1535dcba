#pragma once

#include <filesystem>
#include <set>
#include <vector>

#include "common/cancellation.h"
#include "common/status.h"
#include "models/sound/listener.h"

namespace akin {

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
                                    const std::set<Excerpting>& excerptings,
                                    bool wants_fingerprints = true);

// The same, in the standard way alone, and without a fingerprint.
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
