#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "models/audio/demuxer.h"

namespace akin {

// Where the frames of a regular FLAC file lie. FFmpeg's parser copies and weighs every byte to find
// them, which takes half as long as decoding what akin hears. Here each header is simply known in
// advance, by its number.
class FlacFrames {
 public:
  // `first` is the demuxer's first packet. `consume` gets the bytes of all frames, in pieces. There
  // is no result for another format, or where anything departs from what the file's own summary
  // promises: that is left to FFmpeg.
  static std::optional<FlacFrames> Find(int fd, const Demuxer& demuxer, const AVPacket& first,
                                        const std::function<bool(absl::string_view)>& consume);

  size_t count() const { return offsets_.size() - 1; }
  int64_t total_samples() const { return total_samples_; }
  int64_t SamplesOf(size_t frame) const;
  // Null if it cannot be read.
  FfmpegPtr<AVPacket> Read(size_t frame) const;

 private:
  FlacFrames() = default;

  int fd_ = -1;
  int64_t block_samples_ = 0;
  int64_t total_samples_ = 0;
  // Of each frame, and of the end of the last.
  std::vector<int64_t> offsets_;
};

}  // namespace akin
