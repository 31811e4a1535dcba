#include "models/audio/codec.h"

#include <array>

namespace akin {
namespace {

constexpr int64_t kMaxSamplesPerFrame = 1 << 24;

}  // namespace

std::string NameOfAudio(const AVCodecParameters& codec) {
  std::array<char, AV_FOURCC_MAX_STRING_SIZE> tag{};
  const char* profile = avcodec_profile_name(codec.codec_id, codec.profile);
  return absl::StrCat(
      codec.bits_per_raw_sample > 0 ? absl::StrCat(codec.bits_per_raw_sample, "-bit ") : "",
      codec.codec_id == AV_CODEC_ID_NONE
          ? absl::StrCat("\"", av_fourcc_make_string(tag.data(), codec.codec_tag), "\"")
          : avcodec_get_name(codec.codec_id),
      profile == nullptr ? "" : absl::StrCat(" (", profile, ")"), " audio");
}

absl::Status LackOfDecoder(const AVCodecParameters& codec) {
  return InvalidArgument("the server's FFmpeg, ", av_version_info(), ", has no decoder for ",
                         NameOfAudio(codec));
}

absl::StatusOr<FfmpegPtr<AVCodecContext>> OpenDecoder(const AVStream& stream) {
  // FFmpeg 6 is the first that decodes it; earlier ones find every frame invalid.
  if (stream.codecpar->codec_id == AV_CODEC_ID_FLAC && stream.codecpar->bits_per_raw_sample == 32 &&
      AV_VERSION_MAJOR(avcodec_version()) < 60) {
    return LackOfDecoder(*stream.codecpar);
  }
  const AVCodec* codec = avcodec_find_decoder(stream.codecpar->codec_id);
  FfmpegPtr<AVCodecContext> decoder(avcodec_alloc_context3(codec));
  avcodec_parameters_to_context(decoder.get(), stream.codecpar);
  decoder->pkt_timebase = stream.time_base;
  decoder->max_samples = kMaxSamplesPerFrame;
  if (const int error = avcodec_open2(decoder.get(), codec, nullptr); error < 0) {
    if (error == AVERROR_PATCHWELCOME || error == AVERROR(ENOSYS))
      return LackOfDecoder(*stream.codecpar);
    return InvalidArgument("cannot decode the ", NameOfAudio(*stream.codecpar), ": ",
                           FfmpegMessage(error));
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
