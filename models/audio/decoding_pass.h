#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "models/audio/downmixer.h"
#include "models/audio/flac_decoder.h"
#include "models/audio/packet_source.h"
#include "models/sound/resampler.h"

namespace akin {

// Positions [begin, end) in samples at kSampleRateHz.
struct SampleRange {
  int64_t begin = 0;
  int64_t end = 0;

  int64_t size() const { return end - begin; }
};

// Receives consecutive pieces, with the position of each. Returning false ends the read.
using SampleSink = std::function<bool(int64_t position, std::span<const float> samples)>;

// One walk through a file, which decodes stretches to mono at kSampleRateHz and skips the packets
// between them if it can. It never turns back. Damaged packets are passed over.
class DecodingPass {
 public:
  // `source` must outlive the pass.
  static absl::StatusOr<std::unique_ptr<DecodingPass>> Start(const PacketSource& source);

  // The earliest sample that it can still deliver.
  int64_t position() const { return pending_position_; }
  // False while all packets were damaged.
  bool decoded_any() const { return decoded_any_; }

  // `range` must not begin before position(). Delivers less when the file ends first.
  absl::Status Read(SampleRange range, const SampleSink& sink);

  // Whether, once refreshed, it gives from `begin` on the very samples that a new pass would.
  bool CanStandInAt(int64_t begin) const;
  // Forgets the sound that it has decoded, unless a new pass would decode that too.
  absl::Status Refresh();

 private:
  DecodingPass(const PacketSource& source, PacketSource::Cursor cursor,
               FfmpegPtr<AVCodecContext> decoder)
      : source_(source), next_packet_(std::move(cursor)), decoder_(std::move(decoder)) {}

  // Replaces `pending_` with the next samples, skipping ahead when `wanted` is far away.
  absl::Status Refill(int64_t wanted);
  // Gives the seconds of sound that came of it. A null packet drains the decoder.
  absl::StatusOr<double> Decode(const AVPacket* packet);
  // The same, for what `frame_` holds.
  absl::StatusOr<double> TakeFrame();

  const PacketSource& source_;
  PacketSource::Cursor next_packet_;
  FfmpegPtr<AVCodecContext> decoder_;
  const std::unique_ptr<FlacDecoder> flac_ = FlacDecoder::For(*source_.stream().codecpar);
  FfmpegPtr<AVFrame> frame_{av_frame_alloc()};
  Downmixer downmixer_;
  std::optional<Resampler> resampler_;

  double next_packet_seconds_ = 0;
  bool skipped_ = false;  // Packets were skipped since the last decoded frame.
  // Of the packet at which the decoder was started again, until its first sound.
  std::optional<double> restart_seconds_;
  bool at_end_ = false;
  bool decoded_any_ = false;
  std::vector<float> pending_;
  int64_t pending_position_ = 0;
};

}  // namespace akin
