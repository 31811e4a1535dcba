#pragma once

#include <optional>
#include <span>

#include "models/audio/ffmpeg.h"

namespace akin {

// Walks from frame to frame of an MP3 file, and gives the packets that FFmpeg would. Its parser
// allocates and copies so much that passing over a song takes half as long as decoding what akin
// hears. The first frame, the last second and all that is irregular are left to it.
class Mp3Frames {
 public:
  // For those after `first`, the demuxer's first packet. Nothing for another format.
  static std::optional<Mp3Frames> After(int fd, const AVFormatContext& format,
                                        const AVPacket& first);

  // Overwrites the packet. False once the rest is FFmpeg's.
  bool Next(AVPacket& packet);
  // Where the rest begins.
  int64_t offset() const { return offset_; }
  // Spares the demuxer what lies before that, as far as it lets itself be moved.
  void Skip(AVFormatContext& format) const;

 private:
  Mp3Frames() = default;
  // 0 unless `bytes` begin with the header of a frame of the stream's kind.
  size_t FrameBytes(std::span<const uint8_t> bytes) const;
  void Refill();

  int fd_ = -1;
  int stream_index_ = 0;
  uint32_t first_header_ = 0;
  int rate_hz_ = 0;
  // In the stream's time base.
  int64_t frame_duration_ = 0;
  int64_t time_ = 0;
  int64_t end_time_ = 0;
  int64_t offset_ = 0;
  // Packets point into it, and keep it alive.
  FfmpegPtr<AVBufferRef> piece_;
  // Of the piece, from offset() on.
  std::span<uint8_t> unread_;
};

}  // namespace akin
