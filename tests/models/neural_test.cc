#include <cmath>

#include "models/math/kernels.h"
#include "models/training/neural/fit.h"
#include "models/training/neural/initialisation.h"
#include "models/training/neural/svm.h"
#include "tests/support/expect.h"

namespace akin {
namespace {

// Points in the plane, labelled by whether their signs agree, which no line separates.
LabelledRows Quadrants(size_t count, Random& random) {
  LabelledRows rows{Matrix(count, 2), {}};
  for (size_t i = 0; i < count; ++i) {
    for (float& x : rows.examples.row(i))
      x = (random.Chance(0.5) ? 1 : -1) + 0.2F * random.Normal();
    rows.labels.push_back(rows.examples(i, 0) * rows.examples(i, 1) > 0 ? 1 : 0);
  }
  return rows;
}

Examples DrawQuadrants(size_t count, Random& random) {
  LabelledRows rows = Quadrants(count, random);
  Matrix targets(count, 2);
  for (size_t i = 0; i < count; ++i) targets(i, rows.labels[i]) = 1;
  return {rows.examples, [targets](const Matrix& outputs, Matrix& slopes) {
            return CrossEntropy(outputs, targets, slopes);
          }};
}

std::vector<size_t> Answers(const Network& network, const Matrix& examples) {
  const Matrix outputs = network.Apply(examples);
  std::vector<size_t> answers(outputs.rows());
  for (size_t r = 0; r < answers.size(); ++r) answers[r] = ArgMax(outputs.row(r));
  return answers;
}

class NetworkTest : public testing::Test {
 protected:
  absl::StatusOr<Network> Train(const FitSettings& settings, const DrawExamples& draw,
                                const std::string& checkpoint = "") {
    return Fit(network_, settings, draw, {pool_, "test", checkpoint});
  }

  ThreadPool pool_{2};
  Random random_{1};
  const std::vector<LayerShape> shapes_ = {{12, Activation::kRelu},
                                           {10, Activation::kSigmoid},
                                           {3, Activation::kLinear},
                                           {8, Activation::kSigmoid},
                                           {2, Activation::kLinear}};
  Network network_ = InitialNetwork(2, shapes_, Initialisation::kScaled, random_);
};

TEST_F(NetworkTest, BackpropagationMatchesFiniteDifferences) {
  const Examples batch = DrawQuadrants(4, random_);
  for (const float dropout : {0.0F, 0.3F}) {
    Backpropagation pass(network_);
    Matrix slopes;
    const auto loss = [&] {
      Random same_mask(7);
      return batch.loss(pass.Forward(batch.inputs, dropout, same_mask), slopes);
    };
    loss();
    Network gradient = Zeroed(network_);
    pass.Backward(slopes, gradient);
    for (size_t table = 0; table < TablesOf(gradient).size(); ++table) {
      EXPECT_GT(Dot(TablesOf(gradient)[table], TablesOf(gradient)[table]), 1e-4);
      for (size_t i = 0; i < TablesOf(gradient)[table].size(); ++i) {
        float& weight = TablesOf(network_)[table][i];
        const float original = std::exchange(weight, weight + 2e-3F);
        const float above = loss();
        weight = original - 2e-3F;
        const float below = loss();
        weight = original;
        EXPECT_NEAR(TablesOf(gradient)[table][i], (above - below) / 4e-3, 5e-4)
            << table << " " << i;
      }
    }
  }
}

TEST_F(NetworkTest, BothOptimisersLearnWhatNoLineCan) {
  const LabelledRows test = Quadrants(200, random_);
  for (const FitSettings& settings :
       {FitSettings{.learning_rate = 0.03F, .steps = 300},
        FitSettings{.optimiser = Optimiser::kSgd, .learning_rate = 0.01F, .steps = 1500}}) {
    EXPECT_EQ(Answers(Must(Train(settings, DrawQuadrants)), test.examples), test.labels);
  }
}

TEST_F(NetworkTest, AFinishedCheckpointIsNotTrainedAgain) {
  const TempFolder folder;
  Network first = Must(Train({.steps = 20}, DrawQuadrants, folder / "state"));
  Network second = Must(Train({.steps = 20}, nullptr, folder / "state"));
  EXPECT_TRUE(std::ranges::equal(TablesOf(first)[0], TablesOf(second)[0]));
}

TEST_F(NetworkTest, DivergenceIsReported) {
  EXPECT_TRUE(Fails(Train({.learning_rate = 1e30F, .steps = 50}, DrawQuadrants),
                    absl::StatusCode::kAborted, "diverged"));
}

TEST_F(NetworkTest, DropOutKeepsTheMean) {
  std::vector<float> values(100'000, 1);
  DropOut(0.3F, random_, values);
  EXPECT_NEAR(std::ranges::count(values, 0.0F), 30'000, 600);
  EXPECT_NEAR(Sum(values), 100'000, 1000);
}

TEST_F(NetworkTest, TheLinearSvmKeepsLabelsInAnyOrderOfAppearance) {
  for (const std::vector<size_t>& labels : {std::vector<size_t>{1, 0}, {0, 1}, {3, 0, 2}}) {
    Matrix examples(labels.size(), 3, 5);
    for (size_t i = 0; i < labels.size(); ++i) examples(i, i) = 9;
    EXPECT_EQ(Answers(FitLinearSvm(examples, labels, 4, 1), examples), labels);
  }
}

TEST_F(NetworkTest, TheRbfSvmLearnsWhatNoLineCan) {
  const LabelledRows train = Quadrants(100, random_);
  const LabelledRows test = Quadrants(100, random_);
  const RbfSvm svm(train, RbfSvm::SearchGrid(train, Quadrants(50, random_), pool_));
  EXPECT_EQ(svm.Predict(test.examples), test.labels);
}

}  // namespace
}  // namespace akin
