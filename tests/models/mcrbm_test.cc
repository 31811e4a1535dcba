#include <algorithm>
#include <cmath>

#include "models/math/kernels.h"
#include "models/training/mcrbm/initialisation.h"
#include "models/training/mcrbm/learner.h"
#include "tests/support/expect.h"

namespace akin {
namespace {

constexpr size_t kVisible = 6;

// The free energy of one column, straight from its definition, in double precision.
double PlainEnergy(const McRbm& m, const Matrix& visible, size_t column) {
  const auto project = [&](std::span<const float> filter) {
    double sum = 0;
    for (size_t d = 0; d < kVisible; ++d)
      sum += static_cast<double>(filter[d]) * visible(d, column);
    return sum;
  };
  const double square = project(Transpose(visible).row(column));
  double energy = square / 2 - project(m.visible_bias);
  for (size_t unit = 0; unit < m.pooling.rows(); ++unit) {
    double input = m.covariance_bias[unit];
    for (size_t i = 0; i < m.pooling.cols(); ++i) {
      const double factor =
          project(m.factor_filters.row(m.pooled_factors[unit * m.pooling.cols() + i]));
      input -= 0.5 * m.pooling(unit, i) * factor * factor / (square / kVisible + 0.5);
    }
    energy -= std::log1p(std::exp(input));
  }
  for (size_t unit = 0; unit < m.mean_bias.size(); ++unit) {
    energy -= std::log1p(std::exp(m.mean_bias[unit] + project(m.mean_filters.row(unit))));
  }
  return energy;
}

class McRbmTest : public testing::TestWithParam<Topography> {
 protected:
  McRbmTest() {
    random_.FillNormal(1, visible_.values());
    for (const std::span<float> table : TablesOf(machine_)) {
      for (float& weight : table) weight += 0.3F * random_.Normal();
    }
  }

  // Of the batch's summed energy, by central differences.
  double Slope(float& value) {
    const float original = value;
    const auto energy_at = [&](float moved) {
      value = moved;
      double sum = 0;
      for (size_t c = 0; c < visible_.cols(); ++c) sum += PlainEnergy(machine_, visible_, c);
      return sum;
    };
    const double slope = (energy_at(original + 1e-3F) - energy_at(original - 1e-3F)) / 2e-3;
    value = original;
    return slope;
  }

  const McRbmShape shape_{kVisible, 9, 5, GetParam()};
  Random random_{1};
  McRbm machine_ = InitialMcRbm(shape_, random_);
  Matrix visible_{kVisible, 3};
};

TEST_P(McRbmTest, EnergyMatchesItsDefinition) {
  std::vector<float> energies;
  McRbmPass(machine_).Run(visible_, &energies);
  for (size_t c = 0; c < 3; ++c) EXPECT_NEAR(energies[c], PlainEnergy(machine_, visible_, c), 1e-4);
}

TEST_P(McRbmTest, GradientsMatchFiniteDifferences) {
  McRbmPass pass(machine_);
  pass.Run(visible_);
  Matrix visible_gradient;
  pass.VisibleGradient(visible_gradient);
  McRbm gradient = machine_;
  for (const std::span<float> table : TablesOf(gradient)) std::ranges::fill(table, 0);
  pass.AddWeightGradient(1, gradient);

  for (size_t i = 0; i < visible_.values().size(); ++i) {
    EXPECT_NEAR(visible_gradient.values()[i], Slope(visible_.values()[i]), 1e-3);
  }
  for (size_t table = 0; table < TablesOf(gradient).size(); ++table) {
    for (size_t i = 0; i < TablesOf(gradient)[table].size(); ++i) {
      EXPECT_NEAR(TablesOf(gradient)[table][i], Slope(TablesOf(machine_)[table][i]), 1e-3)
          << "table " << table << ", entry " << i;
    }
  }
}

TEST_P(McRbmTest, EveryFactorStartsWithTheSameTotalWeight) {
  const McRbm fresh = InitialMcRbm({310, 625, 512, GetParam()}, random_);
  std::vector<float> totals(2500);
  for (size_t i = 0; i < fresh.pooled_factors.size(); ++i) {
    totals.at(fresh.pooled_factors[i]) += fresh.pooling.values()[i];
  }
  EXPECT_EQ(totals, std::vector<float>(2500, 0.25F));
}

TEST_P(McRbmTest, LearningLowersTheEnergyOfItsDataAndKeepsTheConstraints) {
  // The data varies along the first axis and hardly along the others.
  const auto draw = [](std::span<Random> randoms) {
    Matrix examples(kVisible, randoms.size());
    for (size_t e = 0; e < randoms.size(); ++e) {
      for (size_t d = 0; d < kVisible; ++d)
        examples(d, e) = randoms[e].Normal() * (d == 0 ? 1 : 0.2F);
    }
    return examples;
  };
  const McRbmSchedule schedule{.batch_size = 32, .updates_per_epoch = 100, .frozen_epochs = 2};
  McRbmState state = McRbmState::Initial(shape_, schedule);
  const Matrix first_pooling = state.machine.pooling;
  ThreadPool pool(2);
  McRbmLearner learner(schedule, draw, state, pool);
  while (state.updates_done < 200) Must(learner.Update());
  EXPECT_TRUE(std::ranges::equal(state.machine.pooling.values(), first_pooling.values()));
  while (state.updates_done < 600) Must(learner.Update());
  EXPECT_FALSE(std::ranges::equal(state.machine.pooling.values(), first_pooling.values()));

  const McRbm& machine = state.machine;
  Matrix probes(kVisible, 2);
  probes(0, 0) = probes(1, 1) = 1;
  EXPECT_LT(PlainEnergy(machine, probes, 0) + 1, PlainEnergy(machine, probes, 1));
  for (size_t unit = 0; unit < machine.pooling.rows(); ++unit) {
    EXPECT_NEAR(Sum(machine.pooling.row(unit)), 1, 1e-5);
    EXPECT_GE(std::ranges::min(machine.pooling.row(unit)), 0);
  }
  for (size_t f = 0; f < machine.factor_filters.rows(); ++f) {
    const std::span<const float> filter = machine.factor_filters.row(f);
    EXPECT_NEAR(std::sqrt(Dot(filter, filter)), state.filter_length, 1e-4);
  }
}

INSTANTIATE_TEST_SUITE_P(Topographies, McRbmTest,
                         testing::Values(Topography::kRing, Topography::kTorus),
                         [](const auto& test) { return test.index == 0 ? "Ring" : "Torus"; });

// Steps this coarse would give the narrow dimension far too much variance without the rejections.
TEST(HmcTest, SamplesHaveTheMomentsOfAKnownGaussian) {
  constexpr size_t kChains = 20'000;
  const std::vector<float> means = {3, -1};
  const std::vector<float> deviations = {2, 0.25F};
  const auto energy = [&](const Matrix& x, Matrix& gradient, std::vector<float>* energies) {
    gradient = x;
    if (energies != nullptr) energies->assign(kChains, 0);
    for (size_t d = 0; d < 2; ++d) {
      for (size_t c = 0; c < kChains; ++c) {
        const float standard = (x(d, c) - means[d]) / deviations[d];
        gradient(d, c) = standard / deviations[d];
        if (energies != nullptr) (*energies)[c] += standard * standard / 2;
      }
    }
  };
  std::vector<Random> randoms;
  for (size_t c = 0; c < kChains; ++c) randoms.emplace_back(5, c);
  Matrix positions(2, kChains);
  std::ranges::fill(positions.row(1), -1);
  size_t rejected = 0;
  for (int i = 0; i < 40; ++i) rejected = RunTrajectories(energy, 7, 0.42F, randoms, positions);
  EXPECT_GT(rejected, kChains / 20);
  for (size_t d = 0; d < 2; ++d) {
    EXPECT_NEAR(ColumnMeans(Transpose(positions))[d], means[d], 0.03 * deviations[d]);
    EXPECT_NEAR(ColumnDeviations(Transpose(positions))[d], deviations[d], 0.03 * deviations[d]);
  }
}

}  // namespace
}  // namespace akin
