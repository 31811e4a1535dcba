#pragma once

#include "models/audio/cancellation.h"
#include "storage/records.h"

namespace akin {

// A file that a caller sent, complete and seekable.
struct Upload {
  int fd;
  int64_t size_bytes;
  IsCancelled is_cancelled;
};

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
