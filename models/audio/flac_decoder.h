#pragma once

#include <FLAC/stream_decoder.h>

#include <memory>
#include <span>

#include "models/audio/ffmpeg.h"

namespace akin {

// Decodes FLAC frames with libFLAC, which gives FFmpeg's samples in two thirds of its time.
class FlacDecoder {
 public:
  // Null unless the stream is FLAC in one or two channels.
  static std::unique_ptr<FlacDecoder> For(const AVCodecParameters& codec);

  // False unless the packet is exactly one sound frame. What to make of any other is left to
  // FFmpeg.
  bool Decode(const AVPacket& packet, AVFrame& frame);

 private:
  FlacDecoder() = default;
  bool Start(std::span<const uint8_t> stream_info);
  void Take(const FLAC__FrameHeader& header, const int32_t* const* channels);

  const std::unique_ptr<FLAC__StreamDecoder, decltype(&FLAC__stream_decoder_delete)> decoder_{
      FLAC__stream_decoder_new(), FLAC__stream_decoder_delete};
  std::span<const uint8_t> unread_;
  uint64_t read_bytes_ = 0;
  // Null once it is filled.
  AVFrame* frame_ = nullptr;
  bool has_failed_ = false;
};

}  // namespace akin
