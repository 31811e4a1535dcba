#include "models/training/neural/fit.h"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "akin/v1/model.pb.h"
#include "akin/v1/training.pb.h"
#include "common/progress_bar.h"
#include "models/format/model_file.h"
#include "models/math/kernels.h"
#include "models/training/files/sealed_files.h"
#include "models/training/neural/update_rules.h"

namespace akin {
namespace {

constexpr size_t kPieceFloats = 4096;

struct State {
  Network network;
  // Adam's running means of the gradient and of its square.
  Network first_moment;
  Network second_moment;
  size_t steps_done = 0;
  LearningCurve curve;
};

// Adds the loss of the step that is running to the mean of its part of the curve.
void Record(float loss, size_t steps, State& state) {
  const size_t parts = std::min<size_t>(100, steps);
  const auto first_step = [&](size_t part) { return (part * steps + parts - 1) / parts; };
  const size_t part = state.steps_done * parts / steps;
  state.curve.resize(part + 1);
  state.curve[part] += loss / (first_step(part + 1) - first_step(part));
}

absl::Status Save(const State& state, bool finished, const std::filesystem::path& path) {
  v1::NetworkCheckpoint checkpoint;
  checkpoint.set_steps_done(state.steps_done);
  checkpoint.mutable_learning_curve()->Assign(state.curve.begin(), state.curve.end());
  state.network.ToProto(Precision::kSingle, *checkpoint.mutable_network());
  if (!finished) {
    state.first_moment.ToProto(Precision::kSingle, *checkpoint.mutable_first_moment());
    state.second_moment.ToProto(Precision::kSingle, *checkpoint.mutable_second_moment());
  }
  return WriteSealed(path, checkpoint);
}

absl::Status Restore(const std::filesystem::path& path, State& state) {
  v1::NetworkCheckpoint checkpoint;
  AKIN_RETURN_IF_ERROR(ReadSealed(path, checkpoint));
  const size_t inputs = state.network.input_count();
  state.steps_done = checkpoint.steps_done();
  state.curve.assign(checkpoint.learning_curve().begin(), checkpoint.learning_curve().end());
  AKIN_ASSIGN_OR_RETURN(state.network, Network::FromProto(checkpoint.network(), inputs));
  if (!checkpoint.has_first_moment()) return absl::OkStatus();
  AKIN_ASSIGN_OR_RETURN(state.first_moment, Network::FromProto(checkpoint.first_moment(), inputs));
  AKIN_ASSIGN_OR_RETURN(state.second_moment,
                        Network::FromProto(checkpoint.second_moment(), inputs));
  return absl::OkStatus();
}

// Kaldi slows the layers into and out of a linear bottleneck, gives it no bias, and then slows the
// output's bias too.
float KaldiRateShare(const Network& network, size_t table) {
  const auto last = network.layers.end() - 1;
  const auto bottleneck =
      std::ranges::find(network.layers, Activation::kLinear, &Layer::activation);
  const auto layer = network.layers.begin() + table / 2;
  const bool is_bias = table % 2 == 1;
  if (bottleneck >= last) return 1;
  if (layer == bottleneck) return is_bias ? 0 : 0.1F;
  return layer == bottleneck + 1 || (layer == last && is_bias) ? 0.1F : 1;
}

// Updates one of `parts` equal slices of every table.
void Descend(const FitSettings& settings, size_t part, size_t parts, std::span<Network> gradients,
             State& state) {
  const float rate = RateAt(settings, state.steps_done);
  for (size_t table = 0; table < 2 * state.network.layers.size(); ++table) {
    const auto table_of = [&](Network& of) {
      Layer& layer = of.layers[table / 2];
      return table % 2 == 0 ? layer.weights.values() : std::span(layer.bias);
    };
    const size_t size = table_of(state.network).size();
    const size_t end = size * (part + 1) / parts;
    // In pieces, so that the summed gradient is still in the cache when it is used.
    for (size_t begin = size * part / parts; begin < end; begin += kPieceFloats) {
      const auto piece = [&](Network& of) {
        return table_of(of).subspan(begin, std::min(kPieceFloats, end - begin));
      };
      const std::span<float> gradient = piece(gradients.front());
      for (Network& other : gradients.subspan(1)) AddScaled(piece(other), 1, gradient);
      if (settings.optimiser == Optimiser::kSgd) {
        AddScaled(gradient, -settings.learning_rate * KaldiRateShare(state.network, table),
                  piece(state.network));
      } else {
        AdamStep({rate, table % 2 == 0 ? settings.weight_decay : 0, state.steps_done + 1}, gradient,
                 piece(state.first_moment), piece(state.second_moment), piece(state.network));
      }
    }
  }
}

}  // namespace

float RateAt(const FitSettings& settings, size_t steps_done) {
  const float step = steps_done + 1;
  return settings.learning_rate * std::min(1.0F, step / (0.05F * settings.steps)) *
         (1 - (step - 1) / settings.steps);
}

absl::Status Diverged(const std::string& label, size_t steps_done) {
  return absl::AbortedError(absl::StrCat(label, ": training diverged at step ", steps_done,
                                         "; try a lower --learning-rate"));
}

absl::StatusOr<Network> Fit(Network network, const FitSettings& settings, const DrawExamples& draw,
                            const FitContext& context) {
  const Network zeroed = Zeroed(network);
  State state{std::move(network), zeroed, zeroed, 0, {}};
  const bool saves = !context.checkpoint.empty();
  const bool resumes = saves && std::filesystem::exists(context.checkpoint);
  if (resumes) AKIN_RETURN_IF_ERROR(Restore(context.checkpoint, state));
  ProgressBar progress(context.label, settings.steps, state.steps_done);
  if (resumes)
    progress.Print(absl::StrCat(context.label, ": resuming after step ", state.steps_done));

  // Fewer than 32 examples would not pay for a thread's own copy of the gradient.
  const size_t parts = std::clamp<size_t>(settings.batch_size / 32, 1, context.pool.size());
  std::vector<Backpropagation> passes(parts, Backpropagation(state.network));
  std::vector<Network> gradients(parts, zeroed);
  std::vector<float> losses(parts);
  auto saved = std::chrono::steady_clock::now();
  while (state.steps_done < settings.steps) {
    context.pool.ForEach(parts, [&](size_t part) {
      Random random(settings.seed, state.steps_done * parts + part);
      Examples examples = draw((settings.batch_size + part) / parts, random);
      DropOut(settings.input_dropout, random, examples.inputs.values());
      Matrix slopes;
      losses[part] = examples.loss(
          passes[part].Forward(examples.inputs, settings.hidden_dropout, random), slopes);
      passes[part].Backward(std::move(slopes), gradients[part]);
    });
    if (!AllFinite(losses)) return Diverged(context.label, state.steps_done);
    context.pool.ForEach(parts,
                         [&](size_t part) { Descend(settings, part, parts, gradients, state); });
    Record(Sum(losses) / settings.batch_size, settings.steps, state);
    const bool finished = ++state.steps_done == settings.steps;
    progress.Advance();
    if (saves && (finished || std::chrono::steady_clock::now() - saved > kCheckpointInterval)) {
      AKIN_RETURN_IF_ERROR(Save(state, finished, context.checkpoint));
      saved = std::chrono::steady_clock::now();
    }
  }
  if (context.curve != nullptr) *context.curve = std::move(state.curve);
  return std::move(state.network);
}

}  // namespace akin
