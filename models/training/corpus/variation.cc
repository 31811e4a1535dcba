#include "models/training/corpus/variation.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "models/audio/conditioning.h"
#include "models/audio/ffmpeg.h"
#include "models/sound/resampler.h"

namespace akin {
namespace {

std::vector<float> CodeAsMp3(std::vector<float> samples, int rate_hz, int bits_per_second) {
  const AVCodec* coder = avcodec_find_encoder_by_name("libmp3lame");
  const AVCodec* player = avcodec_find_decoder_by_name("mp3float");
  if (coder == nullptr || player == nullptr) return samples;
  const FfmpegPtr<AVCodecContext> encoder(avcodec_alloc_context3(coder));
  const FfmpegPtr<AVCodecContext> decoder(avcodec_alloc_context3(player));
  encoder->sample_rate = rate_hz;
  encoder->sample_fmt = AV_SAMPLE_FMT_FLTP;
  encoder->bit_rate = bits_per_second;
  encoder->compression_level = 7;  // Twice as fast as the default, with the same kind of damage.
  av_channel_layout_default(&encoder->ch_layout, 1);
  av_log_set_level(AV_LOG_QUIET);
  if (avcodec_open2(encoder.get(), coder, nullptr) < 0 ||
      avcodec_open2(decoder.get(), player, nullptr) < 0) {
    return samples;
  }
  const FfmpegPtr<AVFrame> frame(av_frame_alloc());
  const FfmpegPtr<AVPacket> packet(av_packet_alloc());
  std::vector<float> decoded;
  const auto pass_on = [&](const AVFrame* input) {
    avcodec_send_frame(encoder.get(), input);
    while (avcodec_receive_packet(encoder.get(), packet.get()) >= 0) {
      avcodec_send_packet(decoder.get(), packet.get());
      while (avcodec_receive_frame(decoder.get(), frame.get()) >= 0) {
        const auto* values = reinterpret_cast<const float*>(frame->data[0]);
        decoded.insert(decoded.end(), values, values + frame->nb_samples);
      }
    }
  };
  const size_t length = samples.size();
  const size_t frame_size = encoder->frame_size;
  samples.resize((length / frame_size + 1) * frame_size);
  for (size_t begin = 0; begin < samples.size(); begin += frame_size) {
    av_frame_unref(frame.get());
    frame->format = AV_SAMPLE_FMT_FLTP;
    frame->nb_samples = encoder->frame_size;
    frame->pts = static_cast<int64_t>(begin);
    av_channel_layout_default(&frame->ch_layout, 1);
    if (av_frame_get_buffer(frame.get(), 0) < 0) break;
    std::copy_n(&samples[begin], frame_size, reinterpret_cast<float*>(frame->data[0]));
    pass_on(frame.get());
  }
  pass_on(nullptr);
  // The packets tell the decoder to drop the encoder's delay.
  decoded.resize(length);
  return decoded;
}

}  // namespace

void Shelve(double corner_hz, float gain, std::vector<float>& samples) {
  const auto smoothing =
      static_cast<float>(-std::expm1(-2 * std::numbers::pi * corner_hz / kSampleRateHz));
  float low = 0;
  for (float& sample : samples) {
    low += smoothing * (sample - low);
    sample += (gain - 1) * low;
  }
}

std::vector<float> ThroughMp3(std::span<const float> samples, int rate_hz, int bits_per_second) {
  return Resample(CodeAsMp3(Resample(samples, kSampleRateHz, rate_hz), rate_hz, bits_per_second),
                  rate_hz, kSampleRateHz);
}

Sound Vary(const Sound& sound, double speed_change, Random& random) {
  constexpr std::array kRatesHz = {8000, 11025, 16000, 16000, 16000, 22050, 22050, 22050};
  constexpr std::array kBitsPerSecond = {0, 0, 0, 24'000, 24'000, 32'000, 64'000};
  const int rate_hz = kRatesHz.at(random.Below(kRatesHz.size()));
  const int bits_per_second = kBitsPerSecond.at(random.Below(kBitsPerSecond.size()));
  // In steps of 1/441, for which the resampler needs few filters.
  const auto played_hz =
      static_cast<int>(50 * std::round(441 * (1 + random.Between(-speed_change, speed_change))));
  const double corner_hz = 100 * std::exp2(random.Between(0, 5));
  const auto shelf_gain =
      static_cast<float>(random.Chance(0.6) ? std::exp2(random.Between(-1, 1)) : 1);
  const auto noise = static_cast<float>(
      random.Chance(0.3) ? kSoundLevel * std::pow(10, -random.Between(40, 60) / 20) : 0);

  std::vector<std::vector<float>> excerpts;
  for (const std::vector<float>& excerpt : sound.excerpts) {
    std::vector<float> samples = Resample(excerpt, played_hz, kSampleRateHz);
    Shelve(corner_hz, shelf_gain, samples);
    if (noise > 0) {
      for (float& sample : samples) sample += noise * static_cast<float>(random.Between(-1.7, 1.7));
    }
    excerpts.push_back(bits_per_second > 0 ? ThroughMp3(samples, rate_hz, bits_per_second)
                                           : Resample(Resample(samples, kSampleRateHz, rate_hz),
                                                      rate_hz, kSampleRateHz));
  }
  return Condition(excerpts).value_or(sound);
}

}  // namespace akin
