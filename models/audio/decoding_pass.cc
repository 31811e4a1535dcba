#include "models/audio/decoding_pass.h"

#include <algorithm>
#include <cmath>

#include "models/audio/codec.h"

namespace akin {
namespace {

// Decoded before a stretch and thrown away: MP3's bit reservoir and overlapping transforms need
// the packets before.
constexpr double kWarmUpSeconds = 0.25;

constexpr int kMinRateHz = 1000;
constexpr int kMaxRateHz = 3'072'000;  // DSD512 decodes to 2,822,400 Hz.
constexpr int kMaxChannels = 64;

double WarmUpFromSeconds(int64_t wanted) {
  return static_cast<double>(wanted) / kSampleRateHz - kWarmUpSeconds;
}

}  // namespace

absl::StatusOr<std::unique_ptr<DecodingPass>> DecodingPass::Start(const PacketSource& source) {
  AKIN_ASSIGN_OR_RETURN(PacketSource::Cursor cursor, source.FromStart());
  AKIN_ASSIGN_OR_RETURN(FfmpegPtr<AVCodecContext> decoder, OpenDecoder(source.stream()));
  return std::unique_ptr<DecodingPass>(
      new DecodingPass(source, std::move(cursor), std::move(decoder)));
}

absl::Status DecodingPass::Read(SampleRange range, const SampleSink& sink) {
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

bool DecodingPass::CanStandInAt(int64_t begin) const {
  return source_.can_skip() ? !at_end_ && next_packet_seconds_ < WarmUpFromSeconds(begin)
                            : pending_position_ <= begin;
}

absl::Status DecodingPass::Refresh() {
  if (!source_.can_skip()) return absl::OkStatus();
  // Flushing would not do: some decoders keep the state of their noise generator.
  AKIN_ASSIGN_OR_RETURN(decoder_, OpenDecoder(source_.stream()));
  downmixer_ = Downmixer();
  skipped_ = true;
  pending_.clear();
  pending_position_ = 0;
  return absl::OkStatus();
}

absl::Status DecodingPass::Refill(int64_t wanted) {
  pending_position_ += static_cast<int64_t>(pending_.size());
  pending_.clear();
  const double warm_up_from_seconds = WarmUpFromSeconds(wanted);
  while (pending_.empty() && !at_end_) {
    const bool may_skip = source_.can_skip() && pending_position_ < wanted;
    const auto [packet, seconds] = next_packet_(may_skip ? warm_up_from_seconds : 0);
    const double packet_seconds = next_packet_seconds_;
    if (packet != nullptr) {
      next_packet_seconds_ += seconds;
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
      restart_seconds_ = packet_seconds;
      skipped_ = false;
    }
    AKIN_ASSIGN_OR_RETURN(const double decoded_seconds, Decode(packet));
    if (restart_seconds_ && decoded_seconds > 0) {
      const double lost_seconds = next_packet_seconds_ - *restart_seconds_ - decoded_seconds;
      pending_position_ = std::llround(
          (*restart_seconds_ + source_.times().RestartDelay(lost_seconds)) * kSampleRateHz);
      restart_seconds_.reset();
    }
    at_end_ = packet == nullptr;
  }
  if (at_end_ && resampler_) resampler_->Finish(pending_);
  return absl::OkStatus();
}

absl::StatusOr<double> DecodingPass::Decode(const AVPacket* packet) {
  if (flac_ != nullptr && packet != nullptr && flac_->Decode(*packet, *frame_)) return TakeFrame();
  double seconds = 0;
  // An error here concerns this packet alone.
  avcodec_send_packet(decoder_.get(), packet);
  while (avcodec_receive_frame(decoder_.get(), frame_.get()) >= 0) {
    AKIN_ASSIGN_OR_RETURN(const double more, TakeFrame());
    seconds += more;
  }
  return seconds;
}

absl::StatusOr<double> DecodingPass::TakeFrame() {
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
  return static_cast<double>(frame_->nb_samples) / rate_hz;
}

}  // namespace akin
