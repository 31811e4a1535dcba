#include "models/audio/decode.h"

#include <algorithm>
#include <cmath>

#include "common/files.h"
#include "models/audio/excerpt_reader.h"
#include "models/audio/take_fingerprint.h"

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

absl::StatusOr<Sounds> ReadEachWay(std::map<Excerpting, ExcerptReader>& readers,
                                   const TimeRange& stretch, double end_seconds,
                                   bool wants_fingerprints) {
  const SampleRange range{ToSamples(stretch.start_seconds), ToSamples(stretch.end_seconds)};
  Sounds sounds;
  for (auto& [excerpting, reader] : readers) {
    Sound& sound = sounds[excerpting];
    AKIN_ASSIGN_OR_RETURN(sound, reader.Read(range, ToSamples(end_seconds)));
    if (wants_fingerprints && (excerpting == Excerpting() || excerpting == kBriefExcerpting))
      sound.fingerprint = TakeFingerprint(sound, excerpting);
  }
  return sounds;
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
  std::map<Excerpting, ExcerptReader> readers;
  for (const Excerpting& excerpting : listener.excerptings) {
    readers.try_emplace(excerpting, *source, excerpting);
  }
  for (size_t index = 0; index < stretches.size(); ++index) {
    absl::StatusOr<Sounds> sounds =
        ReadEachWay(readers, stretches[index], end_seconds, listener.wants_fingerprints);
    if (is_cancelled()) return absl::CancelledError();
    AKIN_RETURN_IF_ERROR(listener.hear(index, std::move(sounds)));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status DecodeAudio(int fd, const Listener& listener, const IsCancelled& is_cancelled) {
  const absl::Status status = Decode(fd, listener, is_cancelled);
  // A read that was cut off looks like a damaged file.
  return !status.ok() && is_cancelled() ? absl::CancelledError("cancelled") : status;
}

absl::StatusOr<FileSounds> HearFile(const std::filesystem::path& path,
                                    const std::set<Excerpting>& excerptings,
                                    bool wants_fingerprints) {
  AKIN_ASSIGN_OR_RETURN(const UniqueFd file, OpenForReading(path));
  FileSounds heard;
  const auto choose = [&](const SourceInfo& info) {
    heard.info = info;
    return std::vector<TimeRange>(1);
  };
  const auto hear = [&](size_t /*index*/, absl::StatusOr<Sounds> sounds) -> absl::Status {
    AKIN_ASSIGN_OR_RETURN(heard.sounds, std::move(sounds));
    return absl::OkStatus();
  };
  AKIN_RETURN_IF_ERROR(DecodeAudio(file.get(), {choose, hear, excerptings, wants_fingerprints}));
  return heard;
}

absl::StatusOr<Recording> DecodeFile(const std::filesystem::path& path) {
  AKIN_ASSIGN_OR_RETURN(FileSounds heard,
                        HearFile(path, {Excerpting()}, /*wants_fingerprints=*/false));
  return Recording{std::move(heard.info), std::move(heard.sounds.at(Excerpting()))};
}

absl::StatusOr<RawAudio> DecodeRaw(const std::filesystem::path& path, double max_seconds) {
  AKIN_ASSIGN_OR_RETURN(const UniqueFd file, OpenForReading(path));
  const IsCancelled never = NeverCancelled;
  AKIN_ASSIGN_OR_RETURN(const auto source, PacketSource::Open(file.get(), never));
  RawAudio audio{source->info(), {}};
  AKIN_RETURN_IF_ERROR(SampleReader(*source).Read(
      {0, ToSamples(max_seconds)}, [&](int64_t /*position*/, std::span<const float> piece) {
        audio.samples.insert(audio.samples.end(), piece.begin(), piece.end());
        return true;
      }));
  return audio;
}

}  // namespace akin
