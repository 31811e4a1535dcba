#pragma once

#include <cstdint>
#include <memory>

#include "common/cancellation.h"
#include "common/status.h"
#include "models/audio/ffmpeg.h"
#include "models/audio/file_tags.h"
#include "models/audio/mp3_frames.h"
#include "models/sound/sound.h"

namespace akin {

// One pass over the packets of a file's main audio stream. It reads nothing but the descriptor that
// it is given, whatever the contents ask for, and keeps its own offset, so several may share one.
class Demuxer {
 public:
  // INVALID_ARGUMENT names why the file is not audio. `fd` must outlive the result.
  static absl::StatusOr<std::unique_ptr<Demuxer>> Open(int fd, const IsCancelled& is_cancelled);

  const AVStream& stream() const { return *format_->streams[stream_index_]; }
  absl::string_view container() const { return format_->iformat->name; }
  // With the cue sheet that the file may hold under the key CUESHEET.
  FileTags ReadTags() const;
  // INVALID_ARGUMENT if the file, or the first packet of it if that is given, is copy-protected.
  absl::Status CheckIsNotEncrypted(const AVPacket* first) const;

  // The next audio packet, or null at the end, which damage or cancellation may bring early. One
  // that is no longer needed may spare it an allocation.
  FfmpegPtr<AVPacket> Next(FfmpegPtr<AVPacket> spent = nullptr);
  // Fails if the disk has, which would otherwise pass for the end of the file.
  absl::Status CheckReads() const;

 private:
  // What FFmpeg's callbacks read: the bytes of `fd` from `base` on.
  struct Window {
    int fd;
    int64_t base;
    int64_t size;
    int64_t position;
    IsCancelled is_cancelled;
    int error = 0;

    FfmpegPtr<AVIOContext> MakeIo();
  };

  explicit Demuxer(Window window) : window_(std::move(window)) {}
  absl::StatusOr<const AVInputFormat*> Probe();
  absl::Status OpenFormat(const AVInputFormat* container);
  absl::Status ChooseStream();
  FfmpegPtr<AVPacket> NextOfFfmpeg();

  Window window_;
  FfmpegPtr<AVIOContext> io_;
  FfmpegPtr<AVFormatContext> format_;
  int stream_index_ = -1;
  int64_t packet_count_ = 0;
  // While it stands in for FFmpeg.
  std::optional<Mp3Frames> mp3_;
};

}  // namespace akin
