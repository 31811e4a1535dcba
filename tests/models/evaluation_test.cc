#include <cmath>

#include "models/distance/hub_correction.h"
#include "models/training/evaluation/gaussian_baseline.h"
#include "models/training/evaluation/neighbour_scores.h"
#include "tests/support/expect.h"

namespace akin {
namespace {

TEST(HubCorrectionTest, StandardisesByBothTracksDistancesTakenTogether) {
  // {1, 3} and {5, 11} together have the mean 5 and the variance 14.
  EXPECT_FLOAT_EQ(StandardScore(2, {2, 1}, {8, 9}), -3 / std::sqrt(14.0F));
}

TEST(HubCorrectionTest, AnEmptySampleGivesTheTypicalSpread) {
  const DistanceSpread spread = SpreadOf(0, 0, 0, {7, 4});
  EXPECT_EQ(spread.mean, 7);
  EXPECT_EQ(spread.variance, 4);
}

TEST(HubCorrectionTest, ReachFavoursOutliersButNeverPutsOffACopy) {
  const DistanceSpread usual{1, 0.04F};
  const DistanceSpread crowded{0.8F, 0.16F};
  EXPECT_NEAR(ReachScore(1, usual, usual, usual, 0.75F), 0, 1e-6);
  EXPECT_NEAR(ReachScore(0.5F, usual, {1.2F, 0.04F}, usual, 0.75F), (-0.5 - 0.75 * 0.2) / 0.2,
              1e-5);
  EXPECT_GT(ReachScore(0.5F, usual, crowded, usual, 0.75F),
            ReachScore(0.5F, usual, usual, usual, 0.75F));
  EXPECT_FLOAT_EQ(ReachScore(0, crowded, crowded, usual, 0.75F),
                  ReachScore(0, usual, usual, usual, 0.75F));
}

TEST(VoteTest, TheNearerVoterBreaksATie) {
  const std::vector<char> labels = {'c', 'b', 'a', 'a', 'b'};
  const std::vector<Tally> tallies = CountVotes<char>(labels);
  ASSERT_EQ(tallies.size(), 3);
  EXPECT_EQ(labels[tallies[0].first_voter], 'b');
  EXPECT_EQ(tallies[0].votes, 2);
  EXPECT_EQ(labels[tallies[2].first_voter], 'c');
}

TEST(GaussianTest, DivergenceMatchesTheOneDimensionalFormula) {
  const MfccGaussian a{{0}, Matrix(1, 1, 1), Matrix(1, 1, 1)};
  const MfccGaussian b{{2}, Matrix(1, 1, 4), Matrix(1, 1, 0.25F)};
  EXPECT_FLOAT_EQ(SymmetricDivergence(a, b), (1 + 4) / 8.0F + (4 + 4) / 2.0F - 1);
  EXPECT_FLOAT_EQ(SymmetricDivergence(b, b), 0);
}

TEST(NeighbourScoresTest, MatchACountByHand) {
  const Dataset dataset{
      {"a", "b"},
      {{"0", 0, "", Split::kTest}, {"1", 0, ""}, {"2", 1, ""}, {"3", 1, ""}, {"4", 1, ""}}};
  const NeighbourLists lists = {{1, 2, 3}, {2, 0}, {3, 1}, {2}, {2}};
  const NeighbourScores scores = ScoreNeighbours(dataset, lists, Split::kNone);
  EXPECT_DOUBLE_EQ(scores.precision_at_10.mean, (1.0 / 3 + 0.5 + 0.5 + 1 + 1) / 5);
  EXPECT_DOUBLE_EQ(scores.accuracy_by_k[0], 0.8);
  EXPECT_DOUBLE_EQ(scores.accuracy_by_k[2], 0.6);
  EXPECT_EQ(scores.confusion, (Confusion{{0, 2}, {0, 3}}));
  EXPECT_DOUBLE_EQ(scores.largest_hub_share, 0.8);
  EXPECT_DOUBLE_EQ(scores.orphan_share, 0.2);
  EXPECT_DOUBLE_EQ(ScoreNeighbours(dataset, lists, Split::kTest).precision_at_10.mean, 1.0 / 3);
}

TEST(BootstrapTest, AgreesWithTheNormalApproximation) {
  std::vector<double> values(400, 0);
  std::fill_n(values.begin(), 200, 1);
  const Estimate estimate = BootstrapMean(values);
  EXPECT_NEAR(estimate.low, 0.5 - 1.96 * 0.025, 0.005);
  EXPECT_NEAR(estimate.high, 0.5 + 1.96 * 0.025, 0.005);
}

}  // namespace
}  // namespace akin
