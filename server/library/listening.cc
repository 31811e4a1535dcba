#include "server/library/listening.h"

#include "common/text.h"

namespace akin {

absl::Status CheckStart(const TimeRange& range, const SourceInfo& info) {
  if (range.start_seconds == 0 || range.start_seconds < info.duration_seconds)
    return absl::OkStatus();
  return InvalidArgument("it starts at ", FormatDuration(std::min(range.start_seconds, 1e9)),
                         ", and the audio ends at ", FormatDuration(info.duration_seconds));
}

absl::StatusOr<Heard> Listen(const Analyser& analyser, const Upload& upload,
                             const TimeRange& range) {
  Heard heard;
  const auto choose = [&](const SourceInfo& info) -> absl::StatusOr<std::vector<TimeRange>> {
    AKIN_RETURN_IF_ERROR(CheckStart(range, info));
    heard.info = info;
    heard.recording = RecordingKey(info.audio_hash, range);
    return std::vector{range};
  };
  const auto hear = [&](size_t /*index*/, const absl::StatusOr<Sounds>& sound) -> absl::Status {
    AKIN_RETURN_IF_ERROR(sound.status());
    AKIN_ASSIGN_OR_RETURN(heard.analysis, analyser.Analyse(*sound));
    return absl::OkStatus();
  };
  AKIN_RETURN_IF_ERROR(upload({choose, hear, analyser.excerptings()}));
  return heard;
}

}  // namespace akin
