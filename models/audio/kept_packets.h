#pragma once

#include <vector>

#include "models/audio/ffmpeg.h"

namespace akin {

// A file's packets in memory. Their bytes lie together, since to keep each of a song's ten thousand
// as FFmpeg gives it costs half as much as to decode what is heard.
class KeptPackets {
 public:
  // Once they pass the limit, it keeps none.
  void Add(const AVPacket& packet);

  size_t size() const { return packets_.size(); }
  // It borrows from this object, and only until the next Add.
  AVPacket At(size_t number) const;

 private:
  struct Kept {
    size_t offset;
    int size;
    int flags;
    int64_t pts;
    int64_t dts;
    int64_t duration;
    // Of the few that have side data.
    FfmpegPtr<AVPacket> properties;
  };

  std::vector<uint8_t> bytes_;
  std::vector<Kept> packets_;
  size_t weight_bytes_ = 0;
};

}  // namespace akin
