#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "common/parallel.h"
#include "models/training/mcrbm/gradients.h"
#include "models/training/mcrbm/hmc.h"

namespace akin {

// The defaults are those of Ranzato's example configuration, which the paper uses.
struct McRbmSchedule {
  size_t batch_size = 128;
  size_t updates_per_epoch = 500;
  float learning_rate = 0.075F;
  // Pooling stays fixed, and weight decay off, for this many epochs.
  size_t frozen_epochs = 11;
  int leapfrog_steps = 20;
  uint64_t seed = 1;
};

// All that changes during training.
struct McRbmState {
  McRbm machine;
  Matrix chains;  // visible x batch
  // The length that all factor filters share, learnt slowly.
  float filter_length = 1;
  StepSizeControl sampler;
  uint64_t updates_done = 0;

  static McRbmState Initial(const McRbmShape& shape, const McRbmSchedule& schedule);
};

// Persistent contrastive divergence. The result depends on the seed and, through rounding, on the
// number of threads; stopping and going on from a saved state does not change it.
class McRbmLearner {
 public:
  // Draws one training example with each generator: visible x generators. Called from any thread.
  using DrawExamples = std::function<Matrix(std::span<Random>)>;

  // `state` and `pool` must outlive the learner.
  McRbmLearner(const McRbmSchedule& schedule, DrawExamples draw, McRbmState& state,
               ThreadPool& pool);

  // One update. ABORTED when training has diverged, which leaves the state unusable.
  absl::Status Update();

 private:
  // One thread's share of the batch and of the chains.
  struct Shard {
    McRbmPass pass;
    McRbm gradient;
    size_t rejected = 0;
  };

  void ComputeGradient(size_t begin, size_t end, Shard& shard);
  void Descend();
  void Constrain(bool pooling_moved);

  const McRbmSchedule schedule_;
  const DrawExamples draw_;
  McRbmState& state_;
  ThreadPool& pool_;
  std::vector<Shard> shards_;
};

}  // namespace akin
