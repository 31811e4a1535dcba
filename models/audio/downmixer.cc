#include "models/audio/downmixer.h"

#include <cmath>
#include <numbers>

#include "models/audio/ffmpeg.h"
#include "models/math/kernels.h"

namespace akin {
namespace {

constexpr double kMemorySeconds = 5;
// Correlations at which a channel starts and stops being subtracted. The gap prevents flutter.
constexpr double kReverseBelow = -0.6;
constexpr double kRestoreAbove = -0.2;

template <typename Sample>
AKIN_VECTOR_LOOPS void ToFloats(const AVFrame& frame, int channel, float zero, float full_scale,
                                std::span<float> out) {
  const bool planar = av_sample_fmt_is_planar(static_cast<AVSampleFormat>(frame.format)) != 0;
  const auto* samples = reinterpret_cast<const Sample*>(frame.extended_data[planar ? channel : 0]);
  const float scale = 1 / full_scale;
  if (planar) {
    for (size_t i = 0; i < out.size(); ++i) out[i] = (samples[i] - zero) * scale;
    return;
  }
  const size_t step = frame.ch_layout.nb_channels;
  for (size_t i = 0; i < out.size(); ++i) out[i] = (samples[i * step + channel] - zero) * scale;
}

void ReadChannel(const AVFrame& frame, int channel, std::span<float> out) {
  switch (av_get_packed_sample_fmt(static_cast<AVSampleFormat>(frame.format))) {
    case AV_SAMPLE_FMT_U8:
      return ToFloats<uint8_t>(frame, channel, 128, 128, out);
    case AV_SAMPLE_FMT_S16:
      return ToFloats<int16_t>(frame, channel, 0, 0x1p15, out);
    case AV_SAMPLE_FMT_S32:
      return ToFloats<int32_t>(frame, channel, 0, 0x1p31, out);
    case AV_SAMPLE_FMT_S64:
      return ToFloats<int64_t>(frame, channel, 0, 0x1p63, out);
    case AV_SAMPLE_FMT_DBL:
      return ToFloats<double>(frame, channel, 0, 1, out);
    default:
      return ToFloats<float>(frame, channel, 0, 1, out);
  }
}

// The sum of a channel's shares in the usual stereo downmix, halved. That downmix drops the
// low-frequency channel; a little is kept here, so that no channel is inaudible.
float Weight(const AVChannelLayout& layout, int channel) {
  if (layout.nb_channels <= 2) return 1.0F / layout.nb_channels;
  switch (av_channel_layout_channel_from_index(&layout, channel)) {
    case AV_CHAN_NONE:
    case AV_CHAN_FRONT_LEFT:
    case AV_CHAN_FRONT_RIGHT:
      return 0.5F;
    case AV_CHAN_FRONT_CENTER:
      return std::numbers::sqrt2_v<float> / 2;
    case AV_CHAN_LOW_FREQUENCY:
      return 0.1F;
    default:
      return std::numbers::sqrt2_v<float> / 4;
  }
}

}  // namespace

absl::StatusOr<std::span<const float>> Downmixer::Mix(const AVFrame& frame) {
  agreements_.resize(frame.ch_layout.nb_channels);
  channel_.resize(frame.nb_samples);
  mix_.assign(frame.nb_samples, 0);
  const double fade = std::exp(-frame.nb_samples / (kMemorySeconds * frame.sample_rate));
  for (int channel = 0; channel < frame.ch_layout.nb_channels; ++channel) {
    ReadChannel(frame, channel, channel_);
    const float energy = Dot(channel_, channel_);
    if (!std::isfinite(energy)) {
      return InvalidArgument("the audio holds NaN, infinite or absurdly large samples");
    }
    Agreement& agreement = agreements_[channel];
    if (channel > 0) {
      agreement.cross = fade * agreement.cross + Dot(mix_, channel_);
      agreement.mix_energy = fade * agreement.mix_energy + Dot(mix_, mix_);
      agreement.channel_energy = fade * agreement.channel_energy + energy;
      agreement.reversed =
          agreement.cross < (agreement.reversed ? kRestoreAbove : kReverseBelow) *
                                std::sqrt(agreement.mix_energy * agreement.channel_energy);
    }
    AddScaled(channel_, (agreement.reversed ? -1 : 1) * Weight(frame.ch_layout, channel), mix_);
  }
  return std::span<const float>(mix_);
}

}  // namespace akin
