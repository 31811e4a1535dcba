#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "models/audio/downmixer.h"
#include "models/audio/packet_source.h"
#include "models/audio/resampler.h"

namespace akin {

// Positions [begin, end) in samples at kSampleRateHz.
struct SampleRange {
  int64_t begin = 0;
  int64_t end = 0;

  int64_t size() const { return end - begin; }
};

// Decodes stretches of a file to mono at kSampleRateHz. Moving forward skips packets without
// decoding them; moving back starts again from the first packet. Damaged packets are passed over.
class SampleReader {
 public:
  // Receives consecutive pieces, with the position of each. Returning false ends the read.
  using Sink = std::function<bool(int64_t position, std::span<const float> samples)>;

  // `source` must outlive the reader.
  explicit SampleReader(const PacketSource& source) : source_(source) {}

  // Delivers less than `range` when the file ends first.
  absl::Status Read(SampleRange range, const Sink& sink);

  // False for a file whose packets are all damaged.
  bool decoded_any() const { return decoded_any_; }

 private:
  absl::Status Rewind();
  // Replaces `pending_` with the next samples, skipping ahead when `wanted` is far away.
  absl::Status Refill(int64_t wanted);
  // A null packet drains the decoder.
  absl::Status Decode(const AVPacket* packet);

  const PacketSource& source_;
  PacketSource::Cursor next_packet_;
  FfmpegPtr<AVCodecContext> decoder_;
  FfmpegPtr<AVFrame> frame_{av_frame_alloc()};
  Downmixer downmixer_;
  std::optional<Resampler> resampler_;

  double next_packet_seconds_ = 0;
  bool skipped_ = false;  // Packets were skipped since the last decoded frame.
  bool at_end_ = false;
  bool decoded_any_ = false;
  std::vector<float> pending_;
  int64_t pending_position_ = 0;
};

}  // namespace akin
