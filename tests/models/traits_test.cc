#include "models/traits/traits.h"

#include <cmath>

#include "models/analysis/analyser.h"
#include "models/audio/conditioning.h"
#include "models/features/pitches.h"
#include "models/features/pulse.h"
#include "models/math/half.h"
#include "models/math/kernels.h"
#include "models/math/random.h"
#include "models/neural/network.h"
#include "models/training/traits/scores.h"
#include "tests/support/expect.h"
#include "tests/support/synthetic_audio.h"

namespace akin {
namespace {

Traits Heard(const Samples& samples) {
  static const auto analyser =
      Must(Analyser::Create({*Must(WithShippedModels({})).find(Role::kTraits)}));
  return Traits::OfDescriptor(
             Must(analyser->Analyse(Must(Condition({samples})))).descriptors.at(Role::kTraits))
      .value();
}

TEST(PulseTest, TheCorrelationIsThatOfTheRises) {
  Matrix mel(301, 16);
  Random(1).FillNormal(1, mel.values());
  std::vector<float> rises(300);
  for (size_t t = 0; t < rises.size(); ++t) {
    for (size_t b = 0; b < mel.cols(); ++b)
      rises[t] += std::max(mel(t + 1, b) - mel(t, b), 0.0F) / 16;
  }
  const float mean = Sum(rises) / 300;
  for (float& rise : rises) rise -= mean;
  const Pulse pulse = Pulse::Of({&mel, 1});
  for (const size_t lag : {0, 1, 2, 50, 299}) {
    const float sum = Dot(std::span(rises).subspan(lag), std::span(rises).first(300 - lag));
    EXPECT_NEAR(pulse.correlation(Pulse::kRows - 1, lag),
                sum / Dot(rises, rises) / (1 - 0.8 * lag / 500), 2e-3)
        << lag;
  }
}

TEST(PitchesTest, AToneFallsOnItsSemitoneInAnyTuning) {
  for (const double hz : {432.0, 440.0, 449.0}) {
    const std::vector<float> salience = ColumnMeans(PitchSalience({{Tone(hz, 2)}}));
    EXPECT_EQ(ArgMax(salience), 3 * 12 + 9) << hz;
    EXPECT_GT(salience[3 * 12 + 9], 0.8 * Sum(salience)) << hz;
  }
}

TEST(TraitsTest, TheyComeBackFromHalfPrecision) {
  for (int number = 0; number < 24; ++number) {
    const Traits traits{0.7F, 0.2F, 1, 60 + 7.7F * number, MusicalKey{number / 2, number % 2 == 1}};
    Attributes attributes;
    SetTraitAttributes(DecodeHalves(EncodeHalves(traits.ToDescriptor())), attributes);
    EXPECT_EQ(attributes[kPredictedKey].text, traits.key.value().Name());
    EXPECT_NEAR(attributes[kPredictedBpm].number.value(), traits.bpm.value(), 0.11);
    EXPECT_EQ(attributes[kEnergy].number, 0.7);
    EXPECT_EQ(attributes[kMood].text, "tense");
    SetTraitAttributes(Traits().ToDescriptor(), attributes);
    EXPECT_FALSE(attributes[kPredictedKey].is_known() || attributes[kPredictedBpm].is_known());
    EXPECT_EQ(attributes[kEnergy].number, 0);
  }
}

TEST(TraitsTest, KeysAreScoredAsMirexDoes) {
  const MusicalKey truth = MusicalKey::Parse("C").value();
  for (const auto& [answer, score] :
       {std::pair("C", 1.0), {"G", 0.5}, {"F", 0}, {"Am", 0.3}, {"Cm", 0.2}, {"Em", 0}})
    EXPECT_EQ(KeyScore(MusicalKey::Parse(answer).value(), truth), score) << answer;
}

TEST(TraitsTest, TheShippedModelHearsAMetronomeAndNothingInNoise) {
  for (const double bpm : {72.0, 97.5, 124.0, 160.0}) {
    const Traits traits = Heard(Cadence(0, bpm, 20));
    EXPECT_NEAR(Heard(Clicks(bpm, 20)).bpm.value_or(0), bpm, 0.003 * bpm);
    EXPECT_EQ(traits.key, MusicalKey::Parse("C"));
  }
  for (int tonic = 1; tonic < 12; ++tonic)
    EXPECT_EQ(Heard(Cadence(tonic, 100, 10)).key, (MusicalKey{tonic, false}));
  EXPECT_EQ(Heard(Clicks(120, 20)).key, std::nullopt);
  for (const Samples& steady : {Noise(1, 3), Noise(2, 30), Tone(440, 10)}) {
    EXPECT_EQ(Heard(steady).bpm, std::nullopt);
    EXPECT_EQ(Heard(steady).key, std::nullopt);
  }
}

}  // namespace
}  // namespace akin
