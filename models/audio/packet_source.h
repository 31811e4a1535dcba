#pragma once

#include <functional>
#include <memory>

#include "models/audio/flac_frames.h"
#include "models/audio/kept_packets.h"
#include "models/audio/packet_times.h"

namespace akin {

// A file's audio packets, surveyed once and then readable any number of times.
// Packets of an ordinary song stay in memory; those of a larger file are read from it again.
class PacketSource {
 public:
  struct TimedPacket {
    const AVPacket* packet = nullptr;
    double seconds = 0;  // Its duration by times().
  };
  // Yields the packets in order, then null. Each is valid until the next call. One that ends well
  // before `needed_from_seconds` may have nothing but its duration.
  using Cursor = std::function<TimedPacket(double needed_from_seconds)>;

  static absl::StatusOr<std::unique_ptr<PacketSource>> Open(int fd,
                                                            const IsCancelled& is_cancelled);

  const AVStream& stream() const { return survey_->stream(); }
  const SourceInfo& info() const { return info_; }
  const IsCancelled& is_cancelled() const { return is_cancelled_; }

  // Whether packets can be skipped to reach a time. They cannot in chained Ogg, or where the
  // container states no durations, as in APE. The length and the times then mean nothing.
  bool can_skip() const { return can_skip_; }
  const PacketTimes& times() const { return times_; }
  // Where the last packet ends by times(), which may be a little off the length.
  double end_seconds() const { return end_seconds_; }

  // The cursor must not outlive this object.
  absl::StatusOr<Cursor> FromStart() const;

 private:
  using Packets = std::function<const AVPacket*(double needed_from_seconds)>;

  PacketSource(int fd, IsCancelled is_cancelled, std::unique_ptr<Demuxer> survey)
      : fd_(fd), is_cancelled_(std::move(is_cancelled)), survey_(std::move(survey)) {}
  absl::Status Survey();
  // Hashes and times the packets from `first` on, and sets the length.
  absl::Status SurveyPackets(FfmpegPtr<AVPacket> first,
                             const std::function<void(absl::string_view)>& hash);
  absl::Status TimeByDecoding();
  Packets FlacPackets() const;
  absl::StatusOr<Packets> PacketsFromStart() const;

  const int fd_;
  const IsCancelled is_cancelled_;
  const std::unique_ptr<Demuxer> survey_;
  SourceInfo info_;
  bool can_skip_ = true;
  PacketTimes times_;
  double end_seconds_ = 0;
  std::optional<FlacFrames> flac_;
  KeptPackets kept_;
};

}  // namespace akin
