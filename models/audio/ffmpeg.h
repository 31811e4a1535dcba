#pragma once

// FFmpeg's headers, and owning pointers to its objects. Only models/audio includes this, and the
// trainers' MP3 coding.

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavcodec/vorbis_parser.h>
#include <libavformat/avformat.h>
#include <libavutil/opt.h>
}

#include <memory>
#include <string>

namespace akin {

struct FfmpegDeleter {
  void operator()(AVBufferRef* buffer) const { av_buffer_unref(&buffer); }
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVCodecParserContext* parser) const { av_parser_close(parser); }
  void operator()(AVFormatContext* format) const { avformat_close_input(&format); }
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(AVVorbisParseContext* parser) const { av_vorbis_parse_free(&parser); }
  void operator()(AVIOContext* io) const {
    // FFmpeg may have replaced the buffer that the context was given.
    av_freep(&io->buffer);
    avio_context_free(&io);
  }
};

template <typename T>
using FfmpegPtr = std::unique_ptr<T, FfmpegDeleter>;

// How long the container says that a packet lasts.
inline double StatedSeconds(const AVPacket& packet, const AVStream& stream) {
  return packet.duration * av_q2d(stream.time_base);
}

inline std::string FfmpegMessage(int error) {
  char message[AV_ERROR_MAX_STRING_SIZE] = {};
  av_strerror(error, message, sizeof message);
  return message;
}

}  // namespace akin
