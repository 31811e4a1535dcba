#pragma once

#include "models/analysis/analyser.h"
#include "models/sound/listener.h"

namespace akin {

// A file that a caller sent. Calling it is DecodeAudio on that file.
using Upload = std::function<absl::Status(const Listener&)>;

// One stretch of an upload, analysed.
struct Heard {
  SourceInfo info;
  uint64_t recording = 0;
  Analysis analysis;
};

// INVALID_ARGUMENT if the range starts after the audio has ended.
absl::Status CheckStart(const TimeRange& range, const SourceInfo& info);

absl::StatusOr<Heard> Listen(const Analyser& analyser, const Upload& upload,
                             const TimeRange& range = {});

}  // namespace akin
