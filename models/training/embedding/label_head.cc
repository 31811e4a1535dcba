#include "models/training/embedding/label_head.h"

#include <algorithm>
#include <cmath>

#include "models/math/kernels.h"
#include "models/training/embedding/recolouring.h"
#include "models/training/neural/fit.h"
#include "models/training/neural/linear_layers.h"

namespace akin {
namespace {

// Chosen on the validation rows of the corpus.
constexpr size_t kHiddenUnits = 256;
constexpr FitSettings kHeadFit{.learning_rate = 2e-3F,
                               .weight_decay = 0.5F,
                               .input_dropout = 0.05F,
                               .hidden_dropout = 0.3F,
                               .steps = 1200};
// Of the loss, that asks for every candidate alike. The rest is content with any one of them, which
// alone would let a common name swallow the rare ones that are listed with it.
constexpr float kEvenShare = 0.6F;

// Running sums of weights that give each class a share by the square root of its size.
std::vector<double> WeightSums(std::span<const HeadExample* const> examples, size_t class_count) {
  std::vector<double> sizes(class_count);
  for (const HeadExample* example : examples) {
    for (const size_t c : example->candidates) sizes[c] += 1.0 / example->candidates.size();
  }
  std::vector<double> sums;
  double sum = 0;
  for (const HeadExample* example : examples) {
    double size = example->candidates.empty() ? std::ranges::max(sizes) : 0;
    for (const size_t c : example->candidates) size += sizes[c] / example->candidates.size();
    sum += 1 / std::sqrt(size);
    sums.push_back(sum);
  }
  return sums;
}

// Of a run of windows of any length, so that the length tells nothing.
std::vector<float> DrawMean(const HeadExample& example, Random& random) {
  const Matrix& view = example.views[random.Below(example.views.size())];
  const size_t count = 1 + random.Below(std::min<size_t>(view.rows(), 10));
  const size_t first = random.Below(view.rows() - count + 1);
  return ColumnMeans(view.view().Rows(first, first + count));
}

// Only the slopes are those of the mixed loss; the value is that of its even part.
float HeadLoss(const std::vector<const HeadExample*>& drawn, size_t name_count,
               const Matrix& logits, Matrix& slopes) {
  Matrix even(logits.rows(), logits.cols());
  Matrix any = logits;
  for (size_t r = 0; r < drawn.size(); ++r) {
    const std::vector<size_t>& candidates = drawn[r]->candidates;
    if (candidates.empty()) std::ranges::fill(even.row(r).first(name_count), 1.0F / name_count);
    for (const size_t c : candidates) even(r, c) = 1.0F / candidates.size();
  }
  const float loss = CrossEntropy(logits, even, slopes);
  for (size_t r = 0; r < drawn.size(); ++r) {
    if (drawn[r]->candidates.empty()) continue;
    CandidateLoss(drawn[r]->candidates, any.row(r));
    Scale(kEvenShare, slopes.row(r));
    AddScaled(any.row(r), 1 - kEvenShare, slopes.row(r));
  }
  return loss;
}

}  // namespace

HeadExample HearForHead(const Encoder& encoder, const Material& material, const Piece& piece) {
  HeadExample example;
  for (const FeatureStore::Handle& view : piece.views) {
    example.views.push_back(material.Features(encoder, view));
  }
  Matrix bands = material.store.Read(piece.views.front());
  Random random(piece.views.front().offset_bytes);
  Recolour(bands.cols(), random, bands.values());
  LogMagnitude(material.mel.floor, bands.values());
  example.views.push_back(encoder.Features({&bands, 1}));
  return example;
}

absl::StatusOr<Network> FitHead(std::span<const HeadExample* const> examples,
                                const HeadShape& shape, uint64_t seed) {
  Matrix means;
  for (const HeadExample* example : examples) means.AppendRow(ColumnMeans(example->views.front()));
  Standardiser scaling = FitStandardiser(Network{{shape.lens}}.Apply(means));
  ScaleTogether(scaling.scale.size(), scaling.scale);
  const Network entry{{Chained(shape.lens, AsLayer(scaling))}};
  const std::vector<double> weight_sums = WeightSums(examples, shape.class_count);
  const auto draw = [&](size_t count, Random& random) {
    Matrix inputs;
    std::vector<const HeadExample*> drawn(count);
    for (const HeadExample*& example : drawn) {
      example = examples[random.Weighted(weight_sums)];
      inputs.AppendRow(DrawMean(*example, random));
    }
    return Examples{entry.Apply(inputs),
                    std::bind_front(HeadLoss, std::move(drawn), shape.name_count)};
  };
  Random random(seed);
  const std::array shapes = {LayerShape{kHiddenUnits, Activation::kRelu},
                             LayerShape{shape.class_count, Activation::kLinear}};
  FitSettings settings = kHeadFit;
  settings.seed = seed;
  // It takes seconds, and one thread gives the same result on every machine.
  ThreadPool one_thread(1);
  AKIN_ASSIGN_OR_RETURN(Network head, Fit(InitialNetwork(entry.output_count(), shapes,
                                                         Initialisation::kScaled, random),
                                          settings, draw, {one_thread, "head", {}}));
  head.layers.front() = Chained(entry.layers.front(), head.layers.front());
  return head;
}

}  // namespace akin
