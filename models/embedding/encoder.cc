#include "models/embedding/encoder.h"

#include <algorithm>

#include "akin/v1/model.pb.h"

namespace akin {
namespace {

constexpr size_t kMinWindowFrames = 16;
constexpr size_t kMaxWindowFrames = 1024;
constexpr size_t kMaxOutputValues = 4 << 20;

absl::StatusOr<Convolution> ReadConvolution(const v1::Encoder::Convolution& proto, Grid input,
                                            size_t channel_count) {
  Convolution convolution{{},
                          {proto.kernel_frames(), proto.kernel_bands()},
                          {proto.stride_frames(), proto.stride_bands()},
                          proto.is_pooled()};
  const auto fits = [&](Grid size) {
    return size.places() > 0 && size.frames <= kMaxWindowFrames && size.bands <= input.bands;
  };
  if (!fits(convolution.kernel) || !fits(convolution.stride) ||
      proto.layer().activation() != v1::Network::RELU) {
    return DataLoss("damaged model: an impossible convolution");
  }
  AKIN_ASSIGN_OR_RETURN(
      convolution.layer,
      Layer::FromProto(proto.layer(), convolution.kernel.places() * channel_count));
  if (convolution.OutputGrid(input).places() * convolution.channel_count() > kMaxOutputValues) {
    return DataLoss("damaged model: a convolution is too large");
  }
  return convolution;
}

}  // namespace

absl::StatusOr<Encoder> Encoder::FromProto(const v1::Encoder& proto) {
  AKIN_ASSIGN_OR_RETURN(const MelSettings settings, MelSettings::FromProto(proto.mel()));
  Encoder encoder{MelSpectrogram(settings), {}, {}};
  AKIN_ASSIGN_OR_RETURN(encoder.band_scaling,
                        Standardiser::FromProto(proto.band_scaling(), settings.band_count));
  ConvolutionalNetwork& network = encoder.network;
  network.window = {proto.window_frames(), settings.band_count};
  if (network.window.frames < kMinWindowFrames || network.window.frames > kMaxWindowFrames) {
    return DataLoss("damaged model: an impossible window");
  }
  Grid grid = network.window;
  size_t channel_count = 1;
  for (const v1::Encoder::Convolution& stored : proto.convolutions()) {
    AKIN_ASSIGN_OR_RETURN(network.convolutions.emplace_back(),
                          ReadConvolution(stored, grid, channel_count));
    grid = network.convolutions.back().OutputGrid(grid);
    channel_count = network.convolutions.back().channel_count();
  }
  if (network.pooled_count() == 0) return DataLoss("damaged model: no convolution is pooled");
  AKIN_ASSIGN_OR_RETURN(network.dense, Network::FromProto(proto.dense(), network.pooled_count()));
  return encoder;
}

void Encoder::ToProto(v1::Encoder& proto) const {
  mel.settings().ToProto(*proto.mutable_mel());
  proto.set_window_frames(network.window.frames);
  band_scaling.ToProto(*proto.mutable_band_scaling());
  for (const Convolution& convolution : network.convolutions) {
    v1::Encoder::Convolution& stored = *proto.add_convolutions();
    convolution.layer.ToProto(Precision::kHalf, *stored.mutable_layer());
    stored.set_kernel_frames(convolution.kernel.frames);
    stored.set_kernel_bands(convolution.kernel.bands);
    stored.set_stride_frames(convolution.stride.frames);
    stored.set_stride_bands(convolution.stride.bands);
    stored.set_is_pooled(convolution.is_pooled);
  }
  network.dense.ToProto(Precision::kHalf, *proto.mutable_dense());
}

Matrix Encoder::Features(std::span<const Matrix> spectrograms) const {
  const auto [frames, bands] = network.window;
  Matrix windows;
  std::vector<float> window(frames * bands);
  for (const Matrix& spectrogram : spectrograms) {
    const size_t length = std::max(spectrogram.rows(), frames);
    const size_t count = (length + frames / 2) / frames;
    for (size_t w = 0; w < count; ++w) {
      const size_t middle = length * (2 * w + 1) / (2 * count);
      const size_t start = std::min(middle - std::min(middle, frames / 2), length - frames);
      for (size_t t = 0; t < frames; ++t) {
        std::ranges::copy(spectrogram.row((start + t) % spectrogram.rows()), &window[t * bands]);
      }
      band_scaling.Apply(window);
      windows.AppendRow(window);
    }
  }
  return network.Apply(windows);
}

}  // namespace akin
