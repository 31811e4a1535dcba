#include "models/training/mcrbm/learner.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "models/math/kernels.h"
#include "models/training/mcrbm/initialisation.h"

namespace akin {
namespace {

// For each of McRbm::Tables: R, P, d, W, c, b.
constexpr std::array<float, 6> kRateMultipliers = {2, 0.02F, 0.02F, 0.2F, 0.1F, 0.02F};
constexpr std::array<float, 6> kL1Weights = {0.001F, 0.001F, 0, 0.001F, 0, 0};
constexpr size_t kPoolingTable = 1;
constexpr size_t kEpochsPerAnnealingStep = 20;

// Healthy training keeps the filters at a length of a few and rejects one trajectory in ten.
constexpr float kDivergedFilterLength = 100;
constexpr float kDivergedRejectionRate = 0.999F;

}  // namespace

McRbmState McRbmState::Initial(const McRbmShape& shape, const McRbmSchedule& schedule) {
  Random random(schedule.seed);
  McRbmState state;
  state.machine = InitialMcRbm(shape, random);
  state.chains = Matrix(shape.visible_count, schedule.batch_size);
  random.FillNormal(1, state.chains.values());
  return state;
}

McRbmLearner::McRbmLearner(const McRbmSchedule& schedule, DrawExamples draw, McRbmState& state,
                           ThreadPool& pool)
    : schedule_(schedule),
      draw_(std::move(draw)),
      state_(state),
      pool_(pool),
      shards_(std::min(pool.size(), schedule.batch_size),
              Shard{McRbmPass(state.machine), state.machine}) {}

absl::Status McRbmLearner::Update() {
  pool_.ForEachPart(schedule_.batch_size, [this](size_t part, size_t begin, size_t end) {
    ComputeGradient(begin, end, shards_[part]);
  });
  size_t rejected = 0;
  for (const Shard& shard : shards_) rejected += shard.rejected;
  state_.sampler.Observe(static_cast<float>(rejected) / schedule_.batch_size);
  Descend();
  ++state_.updates_done;

  if (!std::ranges::all_of(TablesOf(state_.machine), AllFinite) ||
      !(state_.filter_length < kDivergedFilterLength) ||
      state_.sampler.rejection_rate > kDivergedRejectionRate) {
    return absl::AbortedError(absl::StrCat("training diverged at update ", state_.updates_done,
                                           "; try a lower --learning-rate"));
  }
  return absl::OkStatus();
}

void McRbmLearner::ComputeGradient(size_t begin, size_t end, Shard& shard) {
  std::vector<Random> randoms;
  for (size_t slot = begin; slot < end; ++slot) {
    randoms.emplace_back(schedule_.seed, (state_.updates_done + 1) * schedule_.batch_size + slot);
  }
  for (const std::span<float> table : TablesOf(shard.gradient)) std::ranges::fill(table, 0);
  shard.pass.Run(draw_(randoms));
  shard.pass.AddWeightGradient(1, shard.gradient);

  Matrix chains(state_.chains.view().Cols(begin, end));
  const auto energy = [&](const Matrix& positions, Matrix& gradient, std::vector<float>* energies) {
    shard.pass.Run(positions, energies);
    shard.pass.VisibleGradient(gradient);
  };
  shard.rejected =
      RunTrajectories(energy, schedule_.leapfrog_steps, state_.sampler.step_size, randoms, chains);
  shard.pass.Run(chains);
  shard.pass.AddWeightGradient(-1, shard.gradient);
  for (size_t d = 0; d < chains.rows(); ++d) {
    std::ranges::copy(chains.row(d), state_.chains.row(d).begin() + begin);
  }
}

void McRbmLearner::Descend() {
  const size_t epoch = state_.updates_done / schedule_.updates_per_epoch;
  const bool frozen = epoch < schedule_.frozen_epochs;
  const size_t slowdown = std::max<size_t>(1, epoch / kEpochsPerAnnealingStep);
  const std::vector<std::span<float>> tables = TablesOf(state_.machine);
  for (size_t table = 0; table < tables.size(); ++table) {
    if (frozen && table == kPoolingTable) continue;
    const float rate =
        schedule_.learning_rate * kRateMultipliers[table] / slowdown / schedule_.batch_size;
    if (!frozen && kL1Weights[table] > 0) {
      const float shrink = rate * kL1Weights[table];
      for (float& weight : tables[table]) weight -= std::copysign(shrink, weight);
    }
    for (Shard& shard : shards_) AddScaled(TablesOf(shard.gradient)[table], -rate, tables[table]);
  }
  Constrain(!frozen);
}

void McRbmLearner::Constrain(bool pooling_moved) {
  Matrix& filters = state_.machine.factor_filters;
  std::vector<float> lengths(filters.rows());
  for (size_t f = 0; f < filters.rows(); ++f) {
    lengths[f] = std::sqrt(Dot(filters.row(f), filters.row(f)));
  }
  state_.filter_length = 0.95F * state_.filter_length + 0.05F * Sum(lengths) / lengths.size();
  for (size_t f = 0; f < filters.rows(); ++f) {
    Scale(state_.filter_length / lengths[f], filters.row(f));
  }
  if (!pooling_moved) return;

  Matrix& pooling = state_.machine.pooling;
  for (size_t unit = 0; unit < pooling.rows(); ++unit) {
    const std::span<float> weights = pooling.row(unit);
    for (float& weight : weights) weight = std::max(weight, 0.0F);
    if (Sum(weights) == 0) std::ranges::fill(weights, 1);
    Scale(1 / Sum(weights), weights);
  }
}

}  // namespace akin
