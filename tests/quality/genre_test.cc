#include <nlohmann/json.hpp>

#include "tests/quality/real_music.h"

namespace akin {
namespace {

using GenreQualityTest = RealMusicTest;

// A floor for the trainer, well below the figure of docs/quality.md, whose schedule is longer.
TEST_F(GenreQualityTest, AShortTrainingScoresOnTheFilteredSplit) {
  const Outcome outcome =
      Execute({"akin-train", "evaluate", LabelsOf("gtzan6"), "--protocol", "split", "--variations",
               "0", "--hidden-units", "256", "--epochs", "2", "--json"});
  ASSERT_EQ(outcome.exit_status, 0) << outcome.err;
  const auto model = nlohmann::json::parse(outcome.out)["systems"]["calibrated model"];
  EXPECT_GE(model["accuracy"]["mean"], 0.80);
  EXPECT_LE(model["calibrationError"], 0.12);
}

// No stage of the shipped model has heard this set, which is at 8 kHz.
TEST_F(GenreQualityTest, TheShippedModelIsRightWhenSureOnAStrangersMusic) {
  const Outcome outcome =
      Execute({"akin-train", "evaluate", LabelsOf("homburg3"), "--classify", "--json"});
  ASSERT_EQ(outcome.exit_status, 0) << outcome.err;
  const auto report = nlohmann::json::parse(outcome.out);
  const auto count = [&](const char* name) { return report["labelled"][name].get<double>(); };
  EXPECT_GE(count("sure"), 0.3 * count("files"));
  EXPECT_GE(count("sureAndRight"), 0.8 * count("sure"));
  EXPECT_TRUE(report["heardInTraining"].empty());
}

}  // namespace
}  // namespace akin
