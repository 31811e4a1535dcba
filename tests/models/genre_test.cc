#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "models/features/statistics.h"
#include "models/training/corpus/variation.h"
#include "models/training/embedding/invariant_projection.h"
#include "models/training/evaluation/statistics.h"
#include "models/training/genre/calibration.h"
#include "models/training/genre/folds.h"
#include "models/training/genre/sharpness.h"
#include "tests/support/expect.h"
#include "tests/support/hearing.h"

namespace akin {
namespace {

TEST(FoldsTest, ArtistsAndCopiesStayTogetherAndLabelsSpread) {
  Random random(1);
  std::vector<FoldItem> items;
  for (size_t i = 0; i < 300; ++i) {
    const std::string artist = i % 5 == 0 ? "" : absl::StrCat(i % 3, "-", random.Below(20));
    items.push_back({i % 3, artist, absl::StrCat(i % 291)});
  }
  const std::vector<size_t> folds = AssignFolds(items, 5, true, random);
  std::map<std::string, std::set<size_t>> folds_of;
  std::map<std::pair<size_t, size_t>, int> counts;
  for (size_t i = 0; i < items.size(); ++i) {
    if (!items[i].artist.empty()) folds_of[items[i].artist].insert(folds[i]);
    folds_of[items[i].audio_hash].insert(folds[i]);
    ++counts[{folds[i], items[i].label}];
  }
  for (const auto& [name, its_folds] : folds_of) EXPECT_EQ(its_folds.size(), 1) << name;
  ASSERT_EQ(counts.size(), 15);
  for (const auto& [where, count] : counts) EXPECT_NEAR(count, 20, 1);
}

TEST(CalibrationTest, RecoversTheWeightsThatMadeTheLabels) {
  Random random(2);
  std::vector<Matrix> evidence(4000, Matrix(kEvidenceRows, 3));
  std::vector<size_t> labels;
  for (Matrix& clip : evidence) {
    random.FillNormal(1, clip.values());
    const std::vector<float> truth = Combine(clip, {0, 2, 0.7F});
    const double draw = random.Uniform();
    labels.push_back(draw < truth[0] ? 0 : draw < truth[0] + truth[1] ? 1 : 2);
  }
  const EvidenceWeights weights = FitEvidenceWeights(evidence, labels, {0, 1, 1});
  EXPECT_EQ(weights[kVoteShares], 0);
  EXPECT_NEAR(weights[kMeanOutputs], 2, 0.15);
  EXPECT_NEAR(weights[kTrackOutputs], 0.7, 0.1);
}

TEST(CalibrationTest, TheErrorMatchesACountByHand) {
  const std::vector<Forecast> forecasts = {{0.95, true}, {0.95, false}, {0.6, true}, {1, true}};
  EXPECT_DOUBLE_EQ(CalibrationError(forecasts), (0.9 + 0.4) / 4);
}

TEST(VariationTest, ACodedCopyIsTheSameMusicWithOtherSamples) {
  const Samples music = Music(Style::kDrums, 1, 3);
  const Samples coded = ThroughMp3(music, 22050, 24'000);
  ASSERT_EQ(coded.size(), music.size());
  EXPECT_NE(coded, music);
  EXPECT_GT(Dot(coded, music) / std::sqrt(Dot(coded, coded) * Dot(music, music)), 0.9);
}

TEST(StatisticsTest, RhythmFindsTheRateOfAFluctuation) {
  // 70 cycles in 512 frames lie in the 13th of 20 ranges that grow geometrically from 8 to 256.
  Matrix mel(300, 40);
  for (size_t t = 0; t < mel.rows(); ++t)
    std::ranges::fill(mel.row(t), std::sin(t * 2 * M_PI * 70 / 512));
  const std::vector<float> rhythm = RhythmStatistics({&mel, 1});
  EXPECT_EQ(ArgMax(std::span(rhythm).first(20)), 12);
}

TEST(StatisticsTest, TimbreHoldsTheLogarithmOfTheCovariance) {
  // All bands move together, so the first cepstral coefficient has the variance 40 and no other
  // any.
  Matrix mel(200, 40);
  for (size_t t = 0; t < mel.rows(); ++t) std::ranges::fill(mel.row(t), t % 2 == 0 ? 1 : -1);
  const std::vector<float> timbre = TimbreStatistics({&mel, 1});
  EXPECT_NEAR(timbre[60], std::log(40.001), 1e-3);
  EXPECT_NEAR(timbre[61], 0, 1e-3);
  EXPECT_NEAR(timbre[80], std::log(0.001), 1e-2);
}

TEST(StatisticsTest, HarmonyTellsAMinorThirdFromAFourthInAnyKey) {
  for (const double root_hz : {440.0, 554.37, 659.26}) {
    const auto strength = [&](int played, int asked) {
      Samples chord = Tone(root_hz, 2);
      AddScaled(Tone(root_hz * std::exp2(played / 12.0), 2), 1, chord);
      const Matrix magnitudes = MelSpectrogram({}).Magnitudes(chord);
      // After 60 values come the intervals of 1 to 11 semitones.
      return HarmonyStatistics({&magnitudes, 1})[59 + asked];
    };
    EXPECT_GT(strength(3, 3), strength(5, 3) + 0.2) << root_hz;
    EXPECT_GT(strength(5, 5), strength(3, 5) + 0.2) << root_hz;
  }
}

TEST(InvariantProjectionTest, PrefersWhatClipsKeepToWhatVariesMost) {
  // The first two values carry the same loud noise; only their difference is the clip's own.
  Random random(3);
  std::vector<Matrix> clips(200, Matrix(6, 3));
  for (Matrix& clip : clips) {
    const float own = random.Normal();
    for (size_t view = 0; view < 6; ++view) {
      const float noise = 5 * random.Normal();
      std::ranges::copy(std::array{noise + own, noise - own, random.Normal()},
                        clip.row(view).begin());
    }
  }
  Layer projection = FitInvariantProjection(clips, 1, 0.01F);
  const std::span<float> direction = projection.weights.row(0);
  ScaleToUnitLength(direction);
  EXPECT_NEAR(direction[0] * direction[1], -0.5, 0.01);
}

// Answers whose logits are `overconfidence` times those from which the truth is drawn.
std::vector<HeldOutAnswer> DrawnAnswers(float spread, float overconfidence) {
  Random random(3);
  std::vector<HeldOutAnswer> answers(2000);
  for (HeldOutAnswer& answer : answers) {
    answer.logits.resize(6);
    random.FillNormal(spread, answer.logits);
    std::vector<float> probabilities = answer.logits;
    Softmax(probabilities);
    std::vector<double> sums(probabilities.size());
    std::partial_sum(probabilities.begin(), probabilities.end(), sums.begin());
    answer.genres = {random.Weighted(sums)};
    Scale(overconfidence, answer.logits);
  }
  return answers;
}

TEST(SharpnessTest, UndoesOverconfidenceWhateverACarelessOrATinySourceSays) {
  std::vector<HeldOutAnswer> tiny = DrawnAnswers(8, 0.3F);
  tiny.resize(20);
  EXPECT_NEAR(FitSharpness({{0, DrawnAnswers(8, 1.5F)}, {1, DrawnAnswers(0.1F, 100)}, {2, tiny}}),
              1 / 1.5, 0.06);
  EXPECT_EQ(FitSharpness({}), 1);
}

}  // namespace
}  // namespace akin
