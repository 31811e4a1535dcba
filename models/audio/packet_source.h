#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "models/audio/flac_frames.h"

namespace akin {

// A file's audio packets, surveyed once without decoding and then readable any number of times.
// Packets of an ordinary song stay in memory; those of a larger file are read from it again.
class PacketSource {
 public:
  // Yields the packets in order, then null. Each is valid until the next call. One that ends well
  // before `needed_from_seconds` may have nothing but its duration.
  using Cursor = std::function<const AVPacket*(double needed_from_seconds)>;

  static absl::StatusOr<std::unique_ptr<PacketSource>> Open(int fd,
                                                            const IsCancelled& is_cancelled);

  const AVStream& stream() const { return survey_->stream(); }
  const SourceInfo& info() const { return info_; }
  const IsCancelled& is_cancelled() const { return is_cancelled_; }

  // Whether packet durations tell the time, so that packets can be skipped to reach it. They do
  // not in chained Ogg or where the container omits them; info().duration_seconds is then wrong.
  bool can_skip() const { return can_skip_; }
  double Seconds(const AVPacket& packet) const {
    return packet.duration * av_q2d(stream().time_base);
  }

  // The cursor must not outlive this object.
  absl::StatusOr<Cursor> FromStart() const;

 private:
  PacketSource(int fd, IsCancelled is_cancelled, std::unique_ptr<Demuxer> survey)
      : fd_(fd), is_cancelled_(std::move(is_cancelled)), survey_(std::move(survey)) {}
  absl::Status Survey();
  Cursor FlacCursor() const;

  const int fd_;
  const IsCancelled is_cancelled_;
  const std::unique_ptr<Demuxer> survey_;
  SourceInfo info_;
  bool can_skip_ = true;
  std::optional<FlacFrames> flac_;
  std::vector<FfmpegPtr<AVPacket>> kept_;  // Every packet, or none.
};

}  // namespace akin
