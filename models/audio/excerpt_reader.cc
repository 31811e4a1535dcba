#include "models/audio/excerpt_reader.h"

#include <algorithm>

#include "models/audio/codec.h"
#include "models/audio/conditioning.h"

namespace akin {
namespace {

constexpr int64_t kLongestMappedPauseSamples = kSampleRateHz;

// The first to the last sample that stands out of silence; empty when there is none.
SampleRange SoundIn(int64_t position, std::span<const float> samples) {
  if (Swing(samples) <= kSilentSwing) return {};
  size_t begin = 0;
  while (std::abs(samples[begin + 1] - samples.front()) < kSilentSwing / 2) ++begin;
  size_t end = samples.size();
  while (std::abs(samples[end - 2] - samples.back()) < kSilentSwing / 2) --end;
  return {position + static_cast<int64_t>(begin), position + static_cast<int64_t>(end)};
}

// Whether four tenths of an excerpt of `samples` are silent.
bool HasLongSilence(const std::vector<float>& excerpt, int64_t samples) {
  int64_t silent_seconds = 0;
  for (size_t end = kSampleRateHz; end <= excerpt.size(); end += kSampleRateHz) {
    if (Swing(std::span(excerpt).subspan(end - kSampleRateHz, kSampleRateHz)) <= kSilentSwing) {
      ++silent_seconds;
    }
  }
  return 10 * silent_seconds * kSampleRateHz >= 4 * samples;
}

}  // namespace

ExcerptReader::ExcerptReader(const PacketSource& source, const Excerpting& excerpting)
    : excerpt_count_(excerpting.excerpt_count),
      excerpt_stride_(excerpting.excerpt_stride),
      excerpt_samples_(excerpting.excerpt_seconds * kSampleRateHz),
      whole_samples_(excerpting.whole_seconds * kSampleRateHz),
      can_skip_(source.can_skip()),
      audio_name_(NameOfAudio(*source.stream().codecpar)),
      scout_(source),
      reader_(source) {}

absl::StatusOr<Sound> ExcerptReader::Read(SampleRange stretch, int64_t file_end) {
  Excerpts excerpts;
  if (std::min(stretch.end, file_end) - stretch.begin <= whole_samples_) {
    stretch.end = std::min(stretch.end, stretch.begin + whole_samples_);
    AKIN_RETURN_IF_ERROR(Append(stretch, excerpts.emplace_back()));
  } else {
    stretch.end = std::min(stretch.end, file_end);
    AKIN_ASSIGN_OR_RETURN(const SampleRange bounds, FindBounds(stretch));
    AKIN_ASSIGN_OR_RETURN(excerpts, ReadSpread({bounds}));
    const auto has_long_silence = [&](const std::vector<float>& excerpt) {
      return HasLongSilence(excerpt, excerpt_samples_);
    };
    if (bounds.size() > whole_samples_ && std::ranges::any_of(excerpts, has_long_silence)) {
      AKIN_ASSIGN_OR_RETURN(const std::vector<SampleRange> sounding, MapSound(bounds));
      AKIN_ASSIGN_OR_RETURN(excerpts, ReadSpread(sounding));
    }
  }
  if (!reader_.decoded_any() && !scout_.decoded_any()) {
    return InvalidArgument("damaged, or beyond this FFmpeg: none of its ", audio_name_,
                           " can be decoded");
  }
  return Condition(excerpts);
}

absl::StatusOr<SampleRange> ExcerptReader::FindBounds(SampleRange stretch) {
  SampleRange bounds;
  AKIN_RETURN_IF_ERROR(scout_.Read(stretch, [&](int64_t position, std::span<const float> samples) {
    bounds = SoundIn(position, samples);
    return bounds.size() == 0;
  }));
  if (bounds.size() == 0) return bounds;

  // Looks for the last sound in ever longer windows, going back from the end. Where all that lies
  // before a window must be decoded anyway, it is cheaper to go through them all forwards.
  const int64_t first_sound_end = bounds.end;
  std::vector<SampleRange> windows;
  for (int64_t end = stretch.end, size = 2 * kSampleRateHz; end > first_sound_end; size *= 4) {
    windows.push_back({std::max(first_sound_end, end - size), end});
    end = windows.back().begin;
  }
  if (!can_skip_) std::ranges::reverse(windows);
  for (const SampleRange window : windows) {
    if (can_skip_ && bounds.end > first_sound_end) break;
    AKIN_RETURN_IF_ERROR(scout_.Read(window, [&](int64_t position, std::span<const float> samples) {
      bounds.end = std::max(bounds.end, SoundIn(position, samples).end);
      return true;
    }));
  }
  return bounds;
}

absl::StatusOr<std::vector<SampleRange>> ExcerptReader::MapSound(SampleRange stretch) {
  std::vector<SampleRange> sounding;
  AKIN_RETURN_IF_ERROR(scout_.Read(stretch, [&](int64_t position, std::span<const float> samples) {
    const SampleRange sound = SoundIn(position, samples);
    if (sound.size() == 0) return true;
    if (sounding.empty() || sound.begin - sounding.back().end > kLongestMappedPauseSamples) {
      sounding.push_back(sound);
    }
    sounding.back().end = sound.end;
    return true;
  }));
  return sounding;
}

absl::StatusOr<ExcerptReader::Excerpts> ExcerptReader::ReadSpread(
    const std::vector<SampleRange>& sounding) {
  // Positions below count sounding samples only, as if the silences were cut out.
  int64_t total = 0;
  for (const SampleRange& part : sounding) total += part.size();
  const int64_t count = total <= whole_samples_ ? 1 : excerpt_count_;
  const int64_t size = count == 1 ? total : excerpt_samples_;

  Excerpts excerpts;
  for (int64_t index = 0; index < count; index += excerpt_stride_) {
    std::vector<float>& excerpt = excerpts.emplace_back();
    const int64_t begin = total * (2 * index + 1) / (2 * count) - size / 2;
    int64_t part_begin = 0;
    for (const SampleRange& part : sounding) {
      const int64_t from = std::max<int64_t>(begin - part_begin, 0);
      const int64_t to = std::min(begin + size - part_begin, part.size());
      if (from < to) {
        AKIN_RETURN_IF_ERROR(Append({part.begin + from, part.begin + to}, excerpt));
      }
      part_begin += part.size();
    }
  }
  return excerpts;
}

absl::Status ExcerptReader::Append(SampleRange range, std::vector<float>& samples) {
  samples.reserve(range.size());
  return reader_.Read(range, [&](int64_t /*position*/, std::span<const float> piece) {
    samples.insert(samples.end(), piece.begin(), piece.end());
    return true;
  });
}

}  // namespace akin
