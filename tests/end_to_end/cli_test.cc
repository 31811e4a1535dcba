#include <csignal>

#include "tests/support/collection.h"

namespace akin {
namespace {

class CliTest : public CollectionTest {
 protected:
  const std::string piano_ = Song("piano.wav", 1);
  const std::string more_ = Song("a/b c.WAV", 2);
  const std::string drums_ = Song("drums.wav", 1, Style::kDrums);
};

TEST_F(CliTest, JsonFollowsTheContract) {
  const std::string labels = folder_.Write(
      "music/labels.csv", "path,genre\npiano.wav,keys\na/b c.WAV,keys\ndrums.wav,beat\n");
  EXPECT_EQ(Ask({"add", folder_ / "music", "--labels", labels}).size(), 3);
  const std::vector<Json> tracks = Ask({"list"});
  ASSERT_EQ(tracks.size(), 3);
  for (const char* field : {"id", "uri", "title", "artist", "album", "genre", "durationSeconds"}) {
    EXPECT_TRUE(tracks[0].contains(field)) << field;
  }

  const Json neighbours = Ask({"similar", folder_ / "music/a/../piano.wav"}).at(0).at("neighbours");
  ASSERT_EQ(neighbours.size(), 2);
  EXPECT_EQ(neighbours[0]["track"]["uri"], FileUri(more_));
  EXPECT_LT(neighbours[0]["distance"], neighbours[1]["distance"]);
  const std::string id = Ask({"info", piano_}).at(0).at("id");
  EXPECT_EQ(Ask({"similar", id}).at(0).at("neighbours"), neighbours);
  EXPECT_EQ(Ask({"similar", id, more_, "-k", "5", "--descriptor", "mcrbm"})[0]["neighbours"].size(),
            1);

  const std::vector<Json> answers = Ask({"classify", piano_, drums_, "--method", "knn", "-k", "1"});
  ASSERT_EQ(answers.size(), 2);
  EXPECT_EQ(answers[0]["uri"], FileUri(piano_));
  EXPECT_EQ(answers[0]["genres"][0]["name"], "keys");
  EXPECT_EQ(answers[0]["genres"][0]["probability"], 1);
  EXPECT_EQ(answers[1]["uri"], FileUri(drums_));
}

TEST_F(CliTest, AFailureIsNamedAndTheOtherFilesAreStillDone) {
  folder_.Write("music/broken.mp3", "not music");
  const Outcome outcome = server_.Cli({"add", folder_ / "music", folder_ / "missing"});
  EXPECT_EQ(outcome.exit_status, 1);
  EXPECT_TRUE(Holds(outcome.err, "broken.mp3: not audio"));
  EXPECT_TRUE(Holds(outcome.err, "missing: cannot read: No such file"));
  EXPECT_EQ(server_.List().size(), 3);
}

TEST_F(CliTest, RemovesByIdOrByAFileThatIsGone) {
  const std::string id = Ask({"add", piano_}).at(0).at("id");
  Ask({"add", more_, drums_});
  std::filesystem::remove(drums_);
  const Outcome outcome = server_.Cli({"remove", id, "999", drums_});
  EXPECT_EQ(outcome.exit_status, 1);
  EXPECT_TRUE(Holds(outcome.err, "no track with id 999"));
  EXPECT_TRUE(Holds(server_.Cli({"list"}).out, "b c.WAV"));
  EXPECT_TRUE(Holds(server_.Cli({"info"}).out, ", 1 track\n"));
}

TEST_F(CliTest, AnswersThatOverflowABatchAreStillGiven) {
  v1::AddRequest::Header header;
  for (int copy = 0; copy < 30; ++copy) {
    header.mutable_source()->set_uri(absl::StrCat("test:", copy, std::string(16'000, 'x')));
    Must(server_.api().Upload(header, piano_));
  }
  Arguments command = {"similar", "--each", "-k", "100"};
  command.resize(command.size() + 10, "1");
  const std::vector<Json> answers = Ask(command);
  ASSERT_EQ(answers.size(), 10);
  EXPECT_EQ(answers.back()["neighbours"].size(), 29);
}

TEST_F(CliTest, AWrongCallExitsWithTwo) {
  for (const Arguments& arguments : std::vector<Arguments>{{},
                                                           {"dance"},
                                                           {"add"},
                                                           {"similar", "1", "-k", "0"},
                                                           {"similar", "1", "--descriptor", "x"}}) {
    const Outcome outcome = server_.Cli(arguments);
    EXPECT_EQ(outcome.exit_status, 2);
    EXPECT_EQ(outcome.out, "");
  }
  EXPECT_TRUE(Holds(server_.Cli({"--help"}).out, "similar"));
}

TEST_F(CliTest, WithoutAServerItSaysHowToStartOne) {
  EXPECT_EQ(server_.process().Stop(SIGINT).exit_status, 0);
  for (const Arguments& arguments :
       std::vector<Arguments>{{"list"}, {"add", piano_}, {"classify", piano_}}) {
    const Outcome outcome = server_.Cli(arguments);
    EXPECT_EQ(outcome.exit_status, 1);
    EXPECT_TRUE(Holds(outcome.err, "Start one with `akin-server`"));
  }
}

}  // namespace
}  // namespace akin
