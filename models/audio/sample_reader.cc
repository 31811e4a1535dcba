#include "models/audio/sample_reader.h"

#include <algorithm>
#include <cmath>

namespace akin {
namespace {

// Decoded before a stretch and thrown away: MP3's bit reservoir and overlapping transforms need
// the packets before.
constexpr double kWarmUpSeconds = 0.25;

constexpr int kMinRateHz = 1000;
constexpr int kMaxRateHz = 3'072'000;  // DSD512 decodes to 2,822,400 Hz.
constexpr int kMaxChannels = 64;
constexpr int64_t kMaxSamplesPerFrame = 1 << 24;

}  // namespace

absl::Status SampleReader::Read(SampleRange range, const Sink& sink) {
  if (decoder_ == nullptr || range.begin < pending_position_) AKIN_RETURN_IF_ERROR(Rewind());
  while (true) {
    const int64_t pending_end = pending_position_ + static_cast<int64_t>(pending_.size());
    const int64_t begin = std::max(range.begin, pending_position_);
    const int64_t end = std::min(range.end, pending_end);
    if (begin < end &&
        !sink(begin, std::span(pending_).subspan(begin - pending_position_, end - begin))) {
      return absl::OkStatus();
    }
    if (pending_end >= range.end || at_end_) return absl::OkStatus();
    AKIN_RETURN_IF_ERROR(Refill(range.begin));
  }
}

absl::Status SampleReader::Rewind() {
  AKIN_ASSIGN_OR_RETURN(next_packet_, source_.FromStart());
  const AVStream& stream = source_.stream();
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
  decoder_ = std::move(decoder);
  downmixer_ = Downmixer();
  resampler_.reset();
  next_packet_seconds_ = 0;
  skipped_ = false;
  at_end_ = false;
  pending_.clear();
  pending_position_ = 0;
  return absl::OkStatus();
}

absl::Status SampleReader::Refill(int64_t wanted) {
  pending_position_ += static_cast<int64_t>(pending_.size());
  pending_.clear();
  const double warm_up_from_seconds = static_cast<double>(wanted) / kSampleRateHz - kWarmUpSeconds;
  while (pending_.empty() && !at_end_) {
    const bool may_skip = source_.can_skip() && pending_position_ < wanted;
    const AVPacket* packet = next_packet_(may_skip ? warm_up_from_seconds : 0);
    const double packet_seconds = next_packet_seconds_;
    if (packet != nullptr) {
      next_packet_seconds_ += source_.Seconds(*packet);
      if (may_skip && next_packet_seconds_ < warm_up_from_seconds) {
        skipped_ = true;
        continue;
      }
    }
    if (source_.is_cancelled()()) return absl::CancelledError("cancelled");
    if (skipped_) {
      avcodec_flush_buffers(decoder_.get());
      resampler_.reset();
      pending_position_ = std::llround(packet_seconds * kSampleRateHz);
      skipped_ = false;
    }
    AKIN_RETURN_IF_ERROR(Decode(packet));
    at_end_ = packet == nullptr;
  }
  if (at_end_ && resampler_) resampler_->Finish(pending_);
  return absl::OkStatus();
}

absl::Status SampleReader::Decode(const AVPacket* packet) {
  // An error here concerns this packet alone.
  avcodec_send_packet(decoder_.get(), packet);
  while (avcodec_receive_frame(decoder_.get(), frame_.get()) >= 0) {
    const int rate_hz = frame_->sample_rate;
    const int channels = frame_->ch_layout.nb_channels;
    if (rate_hz < kMinRateHz || rate_hz > kMaxRateHz || channels < 1 || channels > kMaxChannels) {
      return InvalidArgument("audio at ", rate_hz, " Hz in ", channels,
                             " channels is outside the limits of ", kMinRateHz, " to ", kMaxRateHz,
                             " Hz and ", kMaxChannels, " channels");
    }
    // Joined files change their rate in mid-stream.
    if (!resampler_ || resampler_->from_hz() != rate_hz) {
      if (resampler_) resampler_->Finish(pending_);
      AKIN_ASSIGN_OR_RETURN(resampler_, Resampler::Create(rate_hz, kSampleRateHz));
    }
    AKIN_ASSIGN_OR_RETURN(const std::span<const float> mono, downmixer_.Mix(*frame_));
    resampler_->Push(mono, pending_);
    decoded_any_ = true;
  }
  return absl::OkStatus();
}

}  // namespace akin
