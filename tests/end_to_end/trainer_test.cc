#include <csignal>
#include <nlohmann/json.hpp>

#include "tests/support/programs.h"
#include "tests/support/synthetic_audio.h"

namespace akin {
namespace {

class TrainerTest : public testing::Test {
 protected:
  TrainerTest() {
    for (int seed = 0; seed < 12; ++seed) {
      folder_.Write(absl::StrCat("music/style", seed % 3, "/", seed, ".wav"),
                    Wav({Music(static_cast<Style>(seed % 3), seed, 4)}));
    }
  }

  Arguments SmallMcRbm(const std::string& output, const Arguments& more = {}) const {
    Arguments command = {"akin-train",
                         "mcrbm",
                         folder_ / "music",
                         "-o",
                         folder_ / output,
                         "--components",
                         "24",
                         "--covariance-units",
                         "16",
                         "--mean-units",
                         "16",
                         "--epochs",
                         "14",
                         "--epoch-updates",
                         "30",
                         "--threads",
                         "2"};
    command.insert(command.end(), more.begin(), more.end());
    return command;
  }

  TempFolder folder_;
};

TEST_F(TrainerTest, AKilledRunResumesToTheSameModelWhichAServerThenUses) {
  folder_.Write("music/style0/broken.mp3", "not music");
  const Outcome whole = Execute(SmallMcRbm("whole/mcrbm.akin"));
  ASSERT_EQ(whole.exit_status, 0) << whole.err;
  EXPECT_TRUE(Holds(whole.err, "broken.mp3: not audio"));

  Process killed(SmallMcRbm("killed.akin"));
  killed.AwaitLine("epoch 2:");
  killed.Stop(SIGKILL);
  EXPECT_TRUE(
      Holds(Execute(SmallMcRbm("killed.akin", {"--seed", "2"})).err, "other audio or settings"));
  EXPECT_TRUE(Holds(Execute(SmallMcRbm("killed.akin")).err, "resuming after update"));
  EXPECT_TRUE(Contents(folder_ / "killed.akin") == Contents(folder_ / "whole/mcrbm.akin"));

  const auto dimensions = [&](const Arguments& options) {
    const TestServer server(folder_ / "own.db", options);
    return Must(server.api().Call(v1::GetInfoRequest())).models(0).dimensions();
  };
  EXPECT_EQ(dimensions({"--models", folder_ / "whole"}), 32);
  EXPECT_EQ(dimensions({}), 32);
  TestServer(folder_ / "shipped.db").process().Stop(SIGTERM);
  EXPECT_TRUE(Holds(Execute({"akin-server", "--db", folder_ / "shipped.db", "--listen",
                             "127.0.0.1:0", "--models", folder_ / "whole"})
                        .err,
                    "akin reindex --models"));
}

TEST_F(TrainerTest, DivergenceStopsItWithoutAModel) {
  const Outcome outcome = Execute(SmallMcRbm("m.akin", {"--learning-rate", "1000"}));
  EXPECT_EQ(outcome.exit_status, 1);
  EXPECT_TRUE(Holds(outcome.err, "diverged"));
  EXPECT_FALSE(std::filesystem::exists(folder_ / "m.akin"));
}

TEST_F(TrainerTest, OneReportHoldsEveryChartAndGenresAsText) {
  std::filesystem::rename(folder_ / "music/style0", folder_ / "music/<i>&");
  const Outcome outcome =
      Execute({"akin-train", "evaluate", folder_ / "music", "--protocol", "paper", "--folds", "2",
               "--sweep", "8,2", "--ann-units", "16", "--hidden-units", "16", "--variations", "0",
               "--json", "--report", folder_ / "out/report.html"});
  ASSERT_EQ(outcome.exit_status, 0) << outcome.err;
  const auto sweep = nlohmann::json::parse(outcome.out).at("sweep");
  ASSERT_EQ(sweep.size(), 2);
  EXPECT_EQ(sweep[0]["units"], 2);
  EXPECT_GT(sweep[1]["svm"]["mean"], 0.6);
  const std::string html = Contents(folder_ / "out/report.html");
  for (const char* part :
       {"Learning curves", "bottleneck DNN", "Accuracy against k", "Confusion", "Accuracy by fold",
        "Of 12 tracks, the bottleneck", "Width of the bottleneck", "&lt;i&gt;&amp;"}) {
    EXPECT_TRUE(Holds(html, part));
  }
  for (const char* part : {"<i>", "<script", "src=", "href=", "url(", "nan"})
    EXPECT_FALSE(Holds(html, part));
}

TEST_F(TrainerTest, EvaluatesGenreFoldersAgainstTheBaselines) {
  const Outcome outcome = Execute({"akin-train", "evaluate", folder_ / "music", "--json"});
  ASSERT_EQ(outcome.exit_status, 0) << outcome.err;
  const auto systems = nlohmann::json::parse(outcome.out).at("systems");
  EXPECT_EQ(systems["mcrbm"]["accuracyByK"].size(), 20);
  EXPECT_EQ(systems["mcrbm"]["accuracyByK"][0], 1);
  EXPECT_EQ(systems["mvg-mfcc"]["accuracyByK"][0], 1);
  EXPECT_LT(systems["random"]["accuracyByK"][0], 0.7);
  EXPECT_TRUE(Holds(Execute({"akin-train", "evaluate", folder_ / "music"}).out, "Confusion"));
}

}  // namespace
}  // namespace akin
