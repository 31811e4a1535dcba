#pragma once

#include <optional>

#include "models/audio/ffmpeg.h"

namespace akin {

// Tells how much sound each packet of a stream will decode to, without decoding it. The durations
// that FFmpeg states will not do: Matroska, ASF, FLV and MPEG-TS round each one down, the Ogg
// reader misjudges every short Vorbis block that follows a long one, and none allows for the
// samples that the decoder is told to drop.
class SampleCounter {
 public:
  // `stream` must outlive the counter.
  explicit SampleCounter(const AVStream& stream);

  // For every packet in turn.
  double CountSeconds(const AVPacket& packet);

  // False once the counts are no more than a guess, so that only decoding can tell: the codec does
  // not show its samples, or it and the container disagree by more than rounding explains.
  bool is_sure() const { return is_sure_; }

 private:
  // Before the trim.
  int64_t CountSamples(const AVPacket& packet);
  // Nothing if the codec does not show it.
  std::optional<int64_t> SamplesByCodec(const AVPacket& packet);
  void CompareWithContainer(const AVPacket& packet, int64_t samples);

  const AVStream& stream_;
  FfmpegPtr<AVVorbisParseContext> vorbis_;
  FfmpegPtr<AVCodecParserContext> parser_;
  FfmpegPtr<AVCodecContext> parser_context_;

  bool is_sure_ = true;
  bool is_first_ = true;
  bool any_was_timed_ = false;
  double disagreement_seconds_ = 0;
  int64_t samples_to_drop_ = 0;
  std::optional<int> adts_rate_code_;
};

}  // namespace akin
