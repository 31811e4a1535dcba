#include "models/audio/resampler.h"

#include <algorithm>
#include <cstdlib>

#include "models/audio/ffmpeg.h"

namespace akin {

Resampler::Resampler(int from_hz, int to_hz) : from_hz_(from_hz) {
  if (from_hz == to_hz) return;
  AVChannelLayout mono;
  av_channel_layout_default(&mono, 1);
  SwrContext* context = nullptr;
  if (swr_alloc_set_opts2(&context, &mono, AV_SAMPLE_FMT_FLTP, to_hz, &mono, AV_SAMPLE_FMT_FLTP,
                          from_hz, 0, nullptr) < 0 ||
      swr_init(context) < 0) {
    std::abort();
  }
  context_.reset(context, FfmpegDeleter());
}

void Resampler::Push(std::span<const float> samples, std::vector<float>& out) {
  if (context_ == nullptr) {
    out.insert(out.end(), samples.begin(), samples.end());
  } else if (!samples.empty()) {
    Convert(samples.data(), static_cast<int>(samples.size()), out);
  }
}

void Resampler::Finish(std::vector<float>& out) {
  if (context_ != nullptr) Convert(nullptr, 0, out);
}

void Resampler::Convert(const float* samples, int count, std::vector<float>& out) {
  const size_t before = out.size();
  const int room = std::max(swr_get_out_samples(context_.get(), count), 1);
  out.resize(before + room);
  auto* target = reinterpret_cast<uint8_t*>(out.data() + before);
  const auto* source = reinterpret_cast<const uint8_t*>(samples);
  const int made =
      swr_convert(context_.get(), &target, room, samples == nullptr ? nullptr : &source, count);
  out.resize(before + std::max(made, 0));
}

std::vector<float> Resample(std::span<const float> samples, int from_hz, int to_hz) {
  Resampler resampler(from_hz, to_hz);
  std::vector<float> out;
  out.reserve(samples.size() * to_hz / from_hz + 1024);
  resampler.Push(samples, out);
  resampler.Finish(out);
  return out;
}

}  // namespace akin
