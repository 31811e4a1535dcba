#include "models/embedding/encoder.h"

#include <cmath>

#include "akin/v1/model.pb.h"
#include "models/math/eigenvectors.h"
#include "models/math/kernels.h"
#include "models/training/embedding/fresh_encoder.h"
#include "models/training/embedding/objective.h"
#include "models/training/neural/convolution_backpropagation.h"
#include "models/training/neural/linear_layers.h"
#include "models/training/neural/update_rules.h"
#include "tests/support/expect.h"

namespace akin {
namespace {

Matrix RandomMatrix(size_t rows, size_t cols, Random& random) {
  Matrix matrix(rows, cols);
  random.FillNormal(1, matrix.values());
  return matrix;
}

Layer RandomLayer(size_t outputs, size_t inputs, Activation activation, Random& random) {
  Layer layer{RandomMatrix(outputs, inputs, random), std::vector<float>(outputs), activation};
  random.FillNormal(1, layer.bias);
  return layer;
}

// One output, by the words of model.proto.
double PlainConvolution(const Convolution& convolution, const Matrix& inputs, Grid grid,
                        size_t window, Grid place, size_t channel) {
  const Grid kernel = convolution.kernel;
  const size_t bands_before = kernel.bands == grid.bands ? 0 : (kernel.bands - 1) / 2;
  double sum = convolution.layer.bias[channel];
  for (size_t t = 0; t < kernel.frames; ++t) {
    for (size_t b = 0; b < kernel.bands; ++b) {
      // Before the start, these wrap around to beyond the end.
      const size_t frame = place.frames * convolution.stride.frames + t - (kernel.frames - 1) / 2;
      const size_t band = place.bands * convolution.stride.bands + b - bands_before;
      for (size_t c = 0; frame < grid.frames && band < grid.bands && c < inputs.cols(); ++c) {
        sum += convolution.layer.weights(channel, (t * kernel.bands + b) * inputs.cols() + c) *
               inputs((window * grid.frames + frame) * grid.bands + band, c);
      }
    }
  }
  return std::max(sum, 0.0);
}

TEST(ConvolutionTest, AgreesWithPlainLoopsForAnyShape) {
  Random random(1);
  for (int trial = 0; trial < 60; ++trial) {
    const Grid grid{1 + random.Below(20), 1 + random.Below(9)};
    const Grid kernel{1 + random.Below(5), 1 + random.Below(grid.bands)};
    const size_t channels = 1 + random.Below(3);
    const Convolution convolution{
        RandomLayer(2, kernel.places() * channels, Activation::kRelu, random),
        kernel,
        {1 + random.Below(3), 1 + random.Below(3)}};
    const Matrix inputs = RandomMatrix(5 * grid.places(), channels, random);
    Matrix outputs;
    convolution.Apply(inputs, grid, outputs);
    const Grid out = convolution.OutputGrid(grid);
    ASSERT_EQ(outputs.rows(), 5 * out.places());
    for (size_t r = 0; r < outputs.rows(); ++r) {
      const Grid place{r / out.bands % out.frames, r % out.bands};
      ASSERT_NEAR(outputs(r, 1),
                  PlainConvolution(convolution, inputs, grid, r / out.places(), place, 1), 1e-4)
          << trial;
    }
  }
}

// The whole of a training step: every kind of layer, and every term of the loss.
TEST(EncoderGradientTest, AgreesWithFiniteDifferences) {
  Random random(2);
  ConvolutionalNetwork network =
      Must(FreshEncoder("3:5x5/2x2,4:3x3/2x1p,6:1x4/1x1,6:3x1/1x1p,8,5", random)).network;
  network.window = {12, 8};
  const Objective objective{3, {4, 2}, 0.5F, 0.2F};
  network.dense.layers.push_back(
      RandomLayer(objective.output_count(), 5, Activation::kLinear, random));
  for (Layer* layer : LayersOf(network)) random.FillNormal(0.2F, layer->bias);
  const std::vector<Piece> pieces = {
      {"", {}, {}, {{1, 3}, {0}}, "a"}, {"", {}, {}, {{}, {1}}, "b"}, {"", {}, {}, {{2}, {}}, "c"}};
  WindowBatch batch{RandomMatrix(12, 96, random), {}, {}, 4};
  for (size_t r = 0; r < batch.windows.rows(); ++r) {
    batch.pieces.push_back(&pieces[r / 2 % 3]);
    random.FillNormal(1, batch.targets.emplace_back(r % 5 == 0 ? 0 : 3));
  }

  Matrix slopes;
  ConvolutionBackpropagation pass(network);
  objective.Loss(batch, pass.Forward(batch.windows), slopes);
  ConvolutionalNetwork gradient = network;
  pass.Backward(slopes, gradient);

  // Along the gradient itself, and then in random directions.
  const auto check = [&](std::span<float> table, std::span<const float> table_slopes) {
    constexpr float kStep = 1e-3F;
    const std::vector<float> original(table.begin(), table.end());
    const auto slope_along = [&](std::span<const float> direction) {
      const auto loss_at = [&](float step) {
        AddScaled(direction, step, table);
        const float loss = objective.Loss(batch, network.Apply(batch.windows), slopes);
        std::ranges::copy(original, table.begin());
        return loss;
      };
      return (loss_at(kStep) - loss_at(-kStep)) / (2 * kStep);
    };
    const float length = std::sqrt(Dot(table_slopes, table_slopes));
    ASSERT_GT(length, 1);
    std::vector<float> direction(table_slopes.begin(), table_slopes.end());
    for (int trial = 0; trial < 4; ++trial) {
      ScaleToUnitLength(direction);
      EXPECT_NEAR(slope_along(direction), Dot(direction, table_slopes), 0.02 * length);
      random.FillNormal(1, direction);
    }
  };
  const std::vector<Layer*> layers = LayersOf(network);
  for (size_t i = 0; i < layers.size(); ++i) {
    SCOPED_TRACE(i);
    check(layers[i]->weights.values(), LayersOf(gradient)[i]->weights.values());
    check(layers[i]->bias, LayersOf(gradient)[i]->bias);
  }
}

TEST(MuonTest, StepsDownhillAndAboutAsFarInEveryDirection) {
  Random random(3);
  for (const auto& [rows, cols] : {std::pair(6, 20), {20, 6}}) {
    Matrix gradient = RandomMatrix(rows, cols, random);
    Scale(30, gradient.row(0));
    Matrix momentum(rows, cols);
    Matrix step(rows, cols);
    MuonStep({.rate = 1}, gradient, momentum, step);
    EXPECT_LT(Dot(step.values(), gradient.values()), 0);
    const EigenSystem squares = Eigenvectors(Multiply(Plain(step), Transposed(step)));
    for (size_t i = 0; i < 6; ++i) EXPECT_NEAR(std::sqrt(squares.values[i] / 20), 0.19, 0.06);
  }
}

TEST(EncoderTest, CoversEachExcerptAndLoopsAShortOne) {
  Random random(4);
  const Encoder encoder = Must(FreshEncoder("4:5x5/4x4p,6", random));
  const Matrix piece = RandomMatrix(80, 96, random);
  const std::vector<Matrix> excerpts = {piece, JoinRows(std::vector(6, piece)),
                                        RandomMatrix(239, 96, random)};
  const Matrix features = encoder.Features(excerpts);
  ASSERT_EQ(features.rows(), 1 + 3 + 1);
  for (size_t c = 0; c < features.cols(); ++c) EXPECT_NEAR(features(0, c), features(3, c), 1e-4);

  v1::Encoder stored;
  encoder.ToProto(stored);
  EXPECT_NEAR(Must(Encoder::FromProto(stored)).Features(excerpts)(4, 0), features(4, 0), 0.01);
  stored.mutable_convolutions(0)->set_stride_bands(0);
  EXPECT_TRUE(Fails(Encoder::FromProto(stored), absl::StatusCode::kDataLoss, "convolution"));
}

TEST(EncoderTest, ImpossibleLayersAreNamed) {
  Random random(5);
  EXPECT_TRUE(IsRefused(FreshEncoder("8:3x3/2x2p,wide", random), "\"wide\""));
  EXPECT_TRUE(IsRefused(FreshEncoder("8:3x3/2x2,16", random), "pooled"));
  EXPECT_TRUE(IsRefused(FreshEncoder("8:3x3/2x9,8:3x20/1x1p,16", random), "wider"));
  EXPECT_TRUE(IsRefused(FreshEncoder("999:1x1/1x1,9999:9x9/1x1p,16", random), "weights"));
}

TEST(LinearLayersTest, AChainDoesWhatItsStepsDo) {
  Random random(6);
  const Standardiser scaling{{1, -2, 3}, {0.5F, 2, 4}};
  const Network next{{RandomLayer(4, 3, Activation::kRelu, random)}};
  Matrix rows = RandomMatrix(9, 3, random);
  const Matrix plain = next.Apply(rows);
  const Layer chain = Chained(AsLayer(Inverse(scaling)), next.layers.front());
  scaling.Apply(rows.values());
  const Matrix chained = Network{{chain}}.Apply(rows);
  for (size_t i = 0; i < plain.values().size(); ++i) {
    EXPECT_NEAR(chained.values()[i], plain.values()[i], 1e-4);
  }
}

}  // namespace
}  // namespace akin
