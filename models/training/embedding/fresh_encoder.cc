#include "models/training/embedding/fresh_encoder.h"

#include <cmath>
#include <regex>

#include "absl/strings/str_split.h"
#include "akin/v1/model.pb.h"
#include "models/sound/sound.h"
#include "models/training/neural/initialisation.h"

namespace akin {
namespace {

// It ends below what a 16 kHz copy keeps, so that the sample rate cannot be heard. The floor lies
// 40 dB below white noise at the level of a Sound, above the holes that poor codecs leave.
constexpr MelSettings kEncoderMel{.sample_rate_hz = kSampleRateHz,
                                  .frame_samples = 1024,
                                  .hop_samples = 441,
                                  .band_count = 96,
                                  .low_hz = 30,
                                  .high_hz = 7400,
                                  .floor = 0.02F};
// 3.2 s.
constexpr size_t kWindowFrames = 160;
constexpr size_t kMaxLayerWeights = 16 << 20;

// A layer that keeps the shape of its input starts near the identity, which lets a deep stack
// learn without normalisation or shortcuts.
void Initialise(size_t channels_in, size_t channels_out, Random& random, Convolution& convolution) {
  const Grid kernel = convolution.kernel;
  Layer& layer = convolution.layer;
  layer = {Matrix(channels_out, kernel.places() * channels_in), std::vector<float>(channels_out),
           Activation::kRelu};
  const bool keeps_shape = channels_in == channels_out && convolution.stride.places() == 1;
  random.FillNormal(
      (keeps_shape ? 0.3F : 1.2F) / std::sqrt(static_cast<float>(layer.weights.cols())),
      layer.weights.values());
  const size_t middle = (kernel.frames - 1) / 2 * kernel.bands + (kernel.bands - 1) / 2;
  for (size_t c = 0; keeps_shape && c < channels_out; ++c) {
    layer.weights(c, middle * channels_in + c) += 1;
  }
}

}  // namespace

absl::StatusOr<Encoder> FreshEncoder(const std::string& layers, Random& random) {
  const size_t bands = kEncoderMel.band_count;
  Encoder encoder{MelSpectrogram(kEncoderMel),
                  {std::vector<float>(bands), std::vector<float>(bands, 1)},
                  {{kWindowFrames, bands}, {}, {}}};
  const std::regex form(R"(([1-9]\d{0,3})(?::([1-9]\d?)x([1-9]\d?)/([1-9])x([1-9])(p?))?)");
  std::vector<LayerShape> dense;
  size_t channels = 1;
  for (const std::string& layer : std::vector<std::string>(absl::StrSplit(layers, ','))) {
    std::smatch match;
    if (!std::regex_match(layer, match, form) || (match[2].matched && !dense.empty())) {
      return InvalidArgument("--layers: \"", layer, "\" is not like 64:3x3/2x2p or, last, 256");
    }
    const auto number = [&](size_t group) -> size_t { return std::stoul(match.str(group)); };
    if (!match[2].matched) {
      dense.push_back({number(1), Activation::kRelu});
      continue;
    }
    Convolution convolution{{}, {number(2), number(3)}, {number(4), number(5)}, match[6] == "p"};
    if (convolution.kernel.places() * channels * number(1) > kMaxLayerWeights) {
      return InvalidArgument("--layers: ", layer, " has over ", kMaxLayerWeights, " weights");
    }
    Initialise(channels, number(1), random, convolution);
    channels = number(1);
    encoder.network.convolutions.push_back(std::move(convolution));
  }
  if (dense.empty() || encoder.network.pooled_count() == 0) {
    return InvalidArgument("--layers: a pooled convolution and a dense layer are needed");
  }
  dense.back().activation = Activation::kLinear;
  encoder.network.dense =
      InitialNetwork(encoder.network.pooled_count(), dense, Initialisation::kScaled, random);
  v1::Encoder stored;
  encoder.ToProto(stored);
  if (Encoder::FromProto(stored).ok()) return encoder;
  return InvalidArgument("--layers: a kernel or a stride is wider than the bands that are left");
}

}  // namespace akin
