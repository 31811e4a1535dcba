#include "models/training/neural/fit_convolutions.h"

#include <algorithm>
#include <chrono>

#include "absl/strings/str_format.h"
#include "akin/v1/training.pb.h"
#include "common/progress_bar.h"
#include "models/math/kernels.h"
#include "models/training/files/sealed_files.h"
#include "models/training/neural/convolution_backpropagation.h"
#include "models/training/neural/update_rules.h"

namespace akin {
namespace {

constexpr size_t kPartExamples = 64;
constexpr size_t kReports = 20;

// What the optimisers remember of one layer, in its own shape.
struct Moments {
  Layer first;
  Layer second;
};

// Everything that a checkpoint holds, in its order.
std::vector<std::span<float>> SavedTables(ConvolutionalNetwork& network,
                                          std::vector<Moments>& moments) {
  std::vector<Layer*> layers = LayersOf(network);
  for (Moments& of_layer : moments)
    layers.insert(layers.end(), {&of_layer.first, &of_layer.second});
  std::vector<std::span<float>> tables;
  for (Layer* layer : layers) tables.insert(tables.end(), {layer->weights.values(), layer->bias});
  return tables;
}

absl::Status SaveTables(size_t steps_done, const std::vector<std::span<float>>& tables,
                        const std::filesystem::path& path) {
  v1::EncoderCheckpoint checkpoint;
  checkpoint.set_steps_done(steps_done);
  for (const std::span<float> table : tables) {
    WriteTensor(AsRow(table), Precision::kSingle, *checkpoint.add_tables());
  }
  return WriteSealed(path, checkpoint);
}

// Gives the number of steps done.
absl::StatusOr<size_t> RestoreTables(const std::filesystem::path& path,
                                     const std::vector<std::span<float>>& tables) {
  if (!std::filesystem::exists(path)) return 0;
  v1::EncoderCheckpoint checkpoint;
  AKIN_RETURN_IF_ERROR(ReadSealed(path, checkpoint));
  if (std::ssize(tables) != checkpoint.tables_size()) {
    return DataLoss(path.string(), " is of another network");
  }
  for (int i = 0; i < checkpoint.tables_size(); ++i) {
    AKIN_ASSIGN_OR_RETURN(const std::vector<float> values,
                          ReadRow(checkpoint.tables(i), tables[i].size()));
    std::ranges::copy(values, tables[i].begin());
  }
  return checkpoint.steps_done();
}

void DescendLayer(Stride stride, size_t index, std::vector<ConvolutionalNetwork>& gradients,
                  Moments& moments, ConvolutionalNetwork& network) {
  const std::vector<Layer*> layers = LayersOf(network);
  Layer& layer = *layers[index];
  Layer& gradient = *LayersOf(gradients.front())[index];
  for (ConvolutionalNetwork& other : std::span(gradients).subspan(1)) {
    const Layer& more = *LayersOf(other)[index];
    AddScaled(more.weights.values(), 1, gradient.weights.values());
    AddScaled(more.bias, 1, gradient.bias);
  }
  if (index == 0 || index + 1 == layers.size()) {
    AdamStep(stride, gradient.weights.values(), moments.first.weights.values(),
             moments.second.weights.values(), layer.weights.values());
  } else {
    MuonStep(stride, gradient.weights, moments.first.weights, layer.weights);
  }
  stride.weight_decay = 0;
  AdamStep(stride, gradient.bias, moments.first.bias, moments.second.bias, layer.bias);
}

}  // namespace

absl::StatusOr<ConvolutionalNetwork> FitConvolutions(ConvolutionalNetwork network,
                                                     const FitSettings& settings,
                                                     float last_layer_haste,
                                                     const DrawExamples& draw,
                                                     const FitContext& context) {
  std::vector<Moments> moments;
  for (const Layer* layer : LayersOf(network)) {
    const Layer zeros = Zeroed({{*layer}}).layers.front();
    moments.push_back({zeros, zeros});
  }
  AKIN_ASSIGN_OR_RETURN(size_t done,
                        RestoreTables(context.checkpoint, SavedTables(network, moments)));
  ProgressBar progress(context.label, settings.steps, done);
  if (done > 0) progress.Print(absl::StrCat(context.label, ": resuming after step ", done));

  const size_t parts = (settings.batch_size + kPartExamples - 1) / kPartExamples;
  std::vector<ConvolutionBackpropagation> passes(context.pool.size(),
                                                 ConvolutionBackpropagation(network));
  std::vector<ConvolutionalNetwork> gradients(parts, network);
  std::vector<float> losses(parts);
  std::vector<float> recent_losses;
  auto saved = std::chrono::steady_clock::now();
  while (done < settings.steps) {
    context.pool.ForEachPart(parts, [&](size_t thread, size_t begin, size_t end) {
      for (size_t part = begin; part < end; ++part) {
        Random random(settings.seed, done * parts + part);
        const Examples examples = draw((settings.batch_size + part) / parts, random);
        Matrix slopes;
        losses[part] = examples.loss(passes[thread].Forward(examples.inputs), slopes);
        passes[thread].Backward(std::move(slopes), gradients[part]);
      }
    });
    if (!AllFinite(losses)) return Diverged(context.label, done);
    const Stride stride{RateAt(settings, done), settings.weight_decay, done + 1};
    // The widest layers come last, and are best started first.
    context.pool.ForEach(moments.size(), [&](size_t turn) {
      const size_t index = moments.size() - 1 - turn;
      Stride own = stride;
      if (turn == 0) own.rate *= last_layer_haste;
      DescendLayer(own, index, gradients, moments[index], network);
    });
    ++done;
    progress.Advance();
    recent_losses.push_back(Sum(losses) / settings.batch_size);
    if (done * kReports % settings.steps < kReports) {
      progress.Print(absl::StrFormat("%s: loss %.4f after step %d", context.label,
                                     Sum(recent_losses) / recent_losses.size(), done));
      recent_losses.clear();
    }
    if (!context.checkpoint.empty() &&
        (done == settings.steps ||
         std::chrono::steady_clock::now() - saved > kCheckpointInterval)) {
      AKIN_RETURN_IF_ERROR(SaveTables(done, SavedTables(network, moments), context.checkpoint));
      saved = std::chrono::steady_clock::now();
    }
  }
  return network;
}

}  // namespace akin
