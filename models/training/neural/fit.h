#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <string>

#include "common/parallel.h"
#include "models/training/neural/backpropagation.h"
#include "models/training/neural/initialisation.h"

namespace akin {

enum class Optimiser {
  // AdamW, with a short warm-up and then a rate that falls evenly to nothing.
  kAdam,
  // Kaldi's: a constant rate on the batch's summed gradient, a tenth of it at a linear bottleneck.
  kSgd,
};

struct FitSettings {
  Optimiser optimiser = Optimiser::kAdam;
  float learning_rate = 1e-3F;
  float weight_decay = 0.05F;
  float input_dropout = 0;
  float hidden_dropout = 0;
  size_t batch_size = 256;
  size_t steps = 0;
  uint64_t seed = 1;
};

// Of the next step, on Adam's schedule.
float RateAt(const FitSettings& settings, size_t steps_done);

// One thread's share of a batch.
struct Examples {
  Matrix inputs;
  // Gives the summed loss, and its slope at each output.
  std::function<float(const Matrix& outputs, Matrix& slopes)> loss;
};
using DrawExamples = std::function<Examples(size_t count, Random& random)>;

// The mean loss of an example in each hundredth of the steps.
using LearningCurve = std::vector<float>;

inline constexpr auto kCheckpointInterval = std::chrono::minutes(1);

struct FitContext {
  ThreadPool& pool;
  // Shown beside the progress bar.
  std::string label;
  // Where the state is saved every minute and at the end, and found again; empty for nowhere. The
  // name must stand for everything that the result depends on.
  std::filesystem::path checkpoint;
  // Set at the end, unless it is null.
  LearningCurve* curve = nullptr;
};

absl::Status Diverged(const std::string& label, size_t steps_done);

// ABORTED when training diverges.
absl::StatusOr<Network> Fit(Network network, const FitSettings& settings, const DrawExamples& draw,
                            const FitContext& context);

}  // namespace akin
