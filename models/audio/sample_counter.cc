#include "models/audio/sample_counter.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

extern "C" {
#include <libavutil/intreadwrite.h>
}

namespace akin {
namespace {

// The coarsest rounding of a container.
constexpr double kMaxRoundingSeconds = 0.001;
// Our choice: well inside the 50 ms that positions may be off.
constexpr double kMaxDisagreementSeconds = 0.02;

bool IsAnyOf(AVCodecID codec, std::initializer_list<AVCodecID> codecs) {
  return std::ranges::find(codecs, codec) != codecs.end();
}

bool IsMpegAudio(AVCodecID codec) {
  return IsAnyOf(codec, {AV_CODEC_ID_MP1, AV_CODEC_ID_MP2, AV_CODEC_ID_MP3});
}

// Whether av_get_audio_frame_duration2 knows the answer. For WMA it guesses from the bit rate.
bool HasRegularFrames(AVCodecID codec) {
  return av_get_exact_bits_per_sample(codec) > 0 || IsMpegAudio(codec) ||
         IsAnyOf(codec, {AV_CODEC_ID_AAC, AV_CODEC_ID_AC3, AV_CODEC_ID_EAC3});
}

// Whether the container counts samples, and has to get that right for the codec to be played.
bool StatesSamples(const AVStream& stream) {
  return av_cmp_q(stream.time_base, {1, stream.codecpar->sample_rate}) == 0 &&
         IsAnyOf(stream.codecpar->codec_id,
                 {AV_CODEC_ID_ALAC, AV_CODEC_ID_TAK, AV_CODEC_ID_TTA, AV_CODEC_ID_WAVPACK});
}

// The tags between joined MP3s stick to the next frame, which the decoder then refuses. It passes
// over zeros.
bool StartsWithMpegSync(const AVPacket& packet) {
  const std::span bytes(packet.data, packet.size);
  const auto first = std::ranges::find_if(bytes, [](uint8_t byte) { return byte != 0; });
  return bytes.end() - first >= 2 && first[0] == 0xFF && (first[1] & 0xE0) == 0xE0;
}

// Of an AAC frame with an ADTS header.
std::optional<int> AdtsRateCode(const AVPacket& packet) {
  if (packet.size < 3 || packet.data[0] != 0xFF || (packet.data[1] & 0xF6) != 0xF0)
    return std::nullopt;
  return packet.data[2] & 0x3C;
}

// The samples that a container tells the decoder to drop, from this packet on and from its end: an
// encoder's delay and padding, or what an edit list hides.
struct Trim {
  int64_t start_samples = 0;
  int64_t end_samples = 0;
};

Trim TrimOf(const AVPacket& packet) {
  size_t size = 0;
  const uint8_t* bytes = av_packet_get_side_data(&packet, AV_PKT_DATA_SKIP_SAMPLES, &size);
  if (bytes == nullptr || size < 10) return {};
  return {AV_RL32(bytes), AV_RL32(bytes + 4)};
}

}  // namespace

SampleCounter::SampleCounter(const AVStream& stream) : stream_(stream) {
  const AVCodecParameters& codec = *stream.codecpar;
  if (codec.codec_id == AV_CODEC_ID_VORBIS) {
    vorbis_.reset(av_vorbis_parse_init(codec.extradata, codec.extradata_size));
  } else if (IsAnyOf(codec.codec_id, {AV_CODEC_ID_FLAC, AV_CODEC_ID_OPUS, AV_CODEC_ID_DTS,
                                      AV_CODEC_ID_MLP, AV_CODEC_ID_TRUEHD})) {
    parser_.reset(av_parser_init(codec.codec_id));
    if (parser_ != nullptr) parser_->flags |= PARSER_FLAG_COMPLETE_FRAMES;
    parser_context_.reset(avcodec_alloc_context3(nullptr));
    avcodec_parameters_to_context(parser_context_.get(), &codec);
  }
}

double SampleCounter::CountSeconds(const AVPacket& packet) {
  const int rate_hz = stream_.codecpar->sample_rate;
  if (rate_hz <= 0) is_sure_ = false;
  if (!is_sure_) return 0;
  // As libavcodec/decode.c trims a frame.
  int64_t samples = CountSamples(packet);
  const Trim trim = TrimOf(packet);
  if (trim.start_samples > 0) samples_to_drop_ = trim.start_samples;
  const int64_t dropped = std::min(samples, samples_to_drop_);
  samples_to_drop_ -= dropped;
  samples -= dropped;
  if (trim.end_samples <= samples) samples -= trim.end_samples;
  // The first Vorbis packet only fills the decoder's window.
  const bool only_primes = std::exchange(is_first_, false) && vorbis_ != nullptr;
  if (only_primes || (packet.flags & AV_PKT_FLAG_DISCARD) != 0) return 0;
  return static_cast<double>(samples) / rate_hz;
}

int64_t SampleCounter::CountSamples(const AVPacket& packet) {
  const AVCodecID codec = stream_.codecpar->codec_id;
  if (vorbis_ != nullptr)
    return std::max(av_vorbis_parse_frame(vorbis_.get(), packet.data, packet.size), 0);
  if (StatesSamples(stream_)) return packet.duration;
  if (IsMpegAudio(codec) && !StartsWithMpegSync(packet)) return 0;
  if (codec == AV_CODEC_ID_AAC) {
    // FFmpeg states the first file's frame length for all that are joined to it.
    const std::optional<int> rate_code = AdtsRateCode(packet);
    if (!adts_rate_code_) adts_rate_code_ = rate_code;
    if (rate_code != adts_rate_code_) is_sure_ = false;
  }
  const std::optional<int64_t> samples = SamplesByCodec(packet);
  if (!samples) {
    is_sure_ = false;
    return 0;
  }
  CompareWithContainer(packet, *samples);
  return *samples;
}

std::optional<int64_t> SampleCounter::SamplesByCodec(const AVPacket& packet) {
  if (parser_ != nullptr) {
    uint8_t* frame = nullptr;
    int frame_bytes = 0;
    parser_->duration = 0;
    av_parser_parse2(parser_.get(), parser_context_.get(), &frame, &frame_bytes, packet.data,
                     packet.size, AV_NOPTS_VALUE, AV_NOPTS_VALUE, 0);
    return std::max(parser_->duration, 0);
  }
  if (!HasRegularFrames(stream_.codecpar->codec_id)) return std::nullopt;
  return av_get_audio_frame_duration2(stream_.codecpar, packet.size);
}

void SampleCounter::CompareWithContainer(const AVPacket& packet, int64_t samples) {
  // Judged a packet late, because a container may state the last one without its padding.
  if (std::abs(disagreement_seconds_) > kMaxDisagreementSeconds) is_sure_ = false;
  // FFmpeg states no duration for the packets that it reads before it knows the codec's frames.
  any_was_timed_ |= packet.duration > 0;
  if (!any_was_timed_) return;
  const double difference =
      static_cast<double>(samples) / stream_.codecpar->sample_rate - StatedSeconds(packet, stream_);
  if (std::abs(difference) >= std::min(av_q2d(stream_.time_base), kMaxRoundingSeconds)) {
    disagreement_seconds_ += difference;
  }
}

}  // namespace akin
