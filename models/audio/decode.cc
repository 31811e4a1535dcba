#include "models/audio/decode.h"

#include <algorithm>
#include <cmath>

#include "common/files.h"
#include "models/audio/excerpt_reader.h"

namespace akin {
namespace {

int64_t ToSamples(double seconds) {
  return std::llround(std::clamp(seconds, 0.0, kMaxDurationSeconds + 1) * kSampleRateHz);
}

absl::StatusOr<double> MeasureByDecoding(const PacketSource& source) {
  int64_t end = 0;
  AKIN_RETURN_IF_ERROR(SampleReader(source).Read(
      {0, ToSamples(kMaxDurationSeconds + 1)}, [&](int64_t position, std::span<const float> piece) {
        end = position + static_cast<int64_t>(piece.size());
        return true;
      }));
  return static_cast<double>(end) / kSampleRateHz;
}

absl::Status Decode(int fd, const Listener& listener, const IsCancelled& is_cancelled) {
  AKIN_ASSIGN_OR_RETURN(const auto source, PacketSource::Open(fd, is_cancelled));
  SourceInfo info = source->info();
  double end_seconds = source->end_seconds();
  if (!source->can_skip()) {
    AKIN_ASSIGN_OR_RETURN(end_seconds, MeasureByDecoding(*source));
    info.duration_seconds = end_seconds;
  }
  if (info.duration_seconds > kMaxDurationSeconds) {
    return InvalidArgument("the audio is longer than the limit of 24 hours");
  }
  AKIN_ASSIGN_OR_RETURN(const std::vector<TimeRange> stretches, listener.choose(info));
  ExcerptReader reader(*source);
  for (size_t index = 0; index < stretches.size(); ++index) {
    const TimeRange& stretch = stretches[index];
    absl::StatusOr<Sound> sound = reader.Read(
        {ToSamples(stretch.start_seconds), ToSamples(stretch.end_seconds)}, ToSamples(end_seconds));
    if (is_cancelled()) return absl::CancelledError();
    AKIN_RETURN_IF_ERROR(listener.hear(index, std::move(sound)));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status DecodeAudio(int fd, const Listener& listener, const IsCancelled& is_cancelled) {
  const absl::Status status = Decode(fd, listener, is_cancelled);
  // A read that was cut off looks like a damaged file.
  return !status.ok() && is_cancelled() ? absl::CancelledError("cancelled") : status;
}

absl::StatusOr<Recording> DecodeFile(const std::filesystem::path& path) {
  AKIN_ASSIGN_OR_RETURN(const UniqueFd file, OpenForReading(path));
  Recording recording;
  const auto choose = [&](const SourceInfo& info) {
    recording.info = info;
    return std::vector<TimeRange>(1);
  };
  const auto hear = [&](size_t /*index*/, absl::StatusOr<Sound> sound) -> absl::Status {
    AKIN_ASSIGN_OR_RETURN(recording.sound, std::move(sound));
    return absl::OkStatus();
  };
  AKIN_RETURN_IF_ERROR(DecodeAudio(file.get(), {choose, hear}));
  return recording;
}

}  // namespace akin
