#include "models/audio/codec.h"

namespace akin {
namespace {

constexpr int64_t kMaxSamplesPerFrame = 1 << 24;

}  // namespace

absl::StatusOr<FfmpegPtr<AVCodecContext>> OpenDecoder(const AVStream& stream) {
  const AVCodec* codec = avcodec_find_decoder(stream.codecpar->codec_id);
  FfmpegPtr<AVCodecContext> decoder(avcodec_alloc_context3(codec));
  avcodec_parameters_to_context(decoder.get(), stream.codecpar);
  decoder->pkt_timebase = stream.time_base;
  // Its channels come apart faster than Downmixer could part them. Deeper samples stay as deep.
  if (stream.codecpar->codec_id == AV_CODEC_ID_FLAC)
    decoder->request_sample_fmt = AV_SAMPLE_FMT_S16P;
  decoder->max_samples = kMaxSamplesPerFrame;
  if (const int error = avcodec_open2(decoder.get(), codec, nullptr); error < 0) {
    return InvalidArgument("cannot decode the ", avcodec_get_name(stream.codecpar->codec_id),
                           " audio: ", FfmpegMessage(error));
  }
  return decoder;
}

double DecodedSeconds(AVCodecContext& decoder, const AVPacket* packet) {
  const FfmpegPtr<AVFrame> frame(av_frame_alloc());
  double seconds = 0;
  // An error here concerns this packet alone.
  avcodec_send_packet(&decoder, packet);
  while (avcodec_receive_frame(&decoder, frame.get()) >= 0) {
    if (frame->sample_rate > 0)
      seconds += static_cast<double>(frame->nb_samples) / frame->sample_rate;
  }
  return seconds;
}

}  // namespace akin
