#include <csignal>
#include <nlohmann/json.hpp>

#include "tests/support/programs.h"
#include "tests/support/synthetic_audio.h"

namespace akin {
namespace {

using nlohmann::json;

TEST(ShippedGenreTest, NoiseTonesAndSpeechNeverGetAConfidentGenre) {
  const TempFolder folder;
  const TestServer server(folder / "library.db");
  std::vector<std::string> files = {folder.Write("white.wav", Wav({Noise(1, 30)}))};
  for (const int hz : {50, 440, 1000, 9000}) {
    files.push_back(folder.Write(absl::StrCat(hz, ".wav"), Wav({Tone(hz, 12)})));
  }
  for (const std::string colour : {"pink", "brown", "violet"}) {
    files.push_back(Ffmpeg(
        {"-f", "lavfi", "-i", "anoisesrc=d=10:seed=1:c=" + colour, folder / (colour + ".mp3")}));
  }
  const std::string sentence =
      "The morning train was late again, so we walked along the river and talked about "
      "what to cook for dinner, and whether the rain would hold off until Sunday.";
  for (const std::string voice : {"en", "fi+f2", "cs+m3"}) {
    files.push_back(folder / (voice + ".wav"));
    Execute({"espeak-ng", "-v", voice, "-w", files.back(), sentence});
  }
  for (const std::string& file : files) {
    const v1::Classification answer =
        Must(server.api().Upload(v1::ClassifyAudioRequest::Header(), file));
    EXPECT_TRUE(answer.unsure()) << file;
    EXPECT_LT(answer.genres(0).probability(), 0.3) << file;
  }
  EXPECT_EQ(server.Add(files.front()).predicted_genre(), "");
  EXPECT_TRUE(Holds(server.Cli({"classify", "1"}).out, "unsure, probably not music"));
}

class OwnGenresTest : public testing::Test {
 protected:
  OwnGenresTest() {
    std::string rows = "My genres\n\nGenre;Path;Artist;Split\n";
    for (int seed = 0; seed < 24; ++seed) {
      const std::string name = absl::StrCat(seed, ".wav");
      folder_.Write(name, Wav({Music(static_cast<Style>(seed % 3), seed, 3)}));
      absl::StrAppend(&rows, kNames.at(seed % 6), ";", name, ";band ", seed % 12, ";",
                      seed < 18 ? "train" : "test", "\n");
    }
    labels_ = folder_.Write("labels.csv", rows);
    for (int seed = 100; seed < 104; ++seed) {
      folder_.Write(absl::StrCat("more/", seed, ".wav"),
                    Wav({Music(static_cast<Style>(seed % 3), seed, 3)}));
    }
  }

  Outcome Train(Arguments arguments) const {
    arguments.insert(arguments.begin(), "akin-train");
    arguments.insert(arguments.end(), {"--unlabelled", folder_ / "more", "--ann-units", "32",
                                       "--hidden-units", "32", "--bottleneck-units", "8",
                                       "--band-limit", "3000", "--cache", folder_ / "cache"});
    return Execute(arguments);
  }

  static constexpr std::array kNames = {"piano", "drums", "organ", "Piano", " DRUMS", "Organ"};
  TempFolder folder_;
  std::string labels_;
};

TEST_F(OwnGenresTest, OneCommandTrainsAModelThatAServerAnswersWith) {
  const Arguments command = {"bottleneck", "--labelled", labels_, "-o",
                             folder_ / "models/own.akin"};
  const Outcome first = Train(command);
  ASSERT_EQ(first.exit_status, 0) << first.err;
  EXPECT_TRUE(Holds(first.err, "leaving out 6 rows"));
  const std::string model = Contents(folder_ / "models/own.akin");
  EXPECT_TRUE(Holds(Train(command).err, "bottleneck DNN: resuming"));
  EXPECT_TRUE(Contents(folder_ / "models/own.akin") == model);

  const TestServer server(folder_ / "library.db", {"--models", folder_ / "models"});
  for (int seed = 18; seed < 24; ++seed) {
    const v1::Track track = server.Add(folder_ / absl::StrCat(seed, ".wav"), "", "tagged");
    EXPECT_EQ(track.predicted_genre(), kNames.at(seed % 3));
    EXPECT_EQ(track.genre(), "tagged");
  }
  const auto ask = [&](Arguments arguments) {
    arguments.insert(arguments.begin(), "--json");
    return json::parse(server.Cli(arguments).out);
  };
  const json by_id = ask({"classify", "1"})["genres"];
  EXPECT_EQ(by_id, ask({"classify", folder_ / "18.wav"})["genres"]);
  double total = 0;
  for (const json& genre : by_id) total += genre["probability"].get<double>();
  EXPECT_NEAR(total, 1, 1e-5);
  EXPECT_GT(by_id[0]["votes"], 10);
  EXPECT_EQ(ask({"similar", "1", "--descriptor", "bottleneck"})["neighbours"][0]["track"]["id"],
            "4");

  const std::string medley = folder_.Write(
      "medley.wav",
      Wav({Joined({Music(Style::kOrgan, 50, 10), Silence(10), Music(Style::kDrums, 50, 12)})}));
  const json timeline = ask({"classify", "--timeline", medley})["timeline"];
  ASSERT_EQ(timeline.size(), 3);
  EXPECT_EQ(timeline[0]["genres"][0]["name"], "organ");
  EXPECT_TRUE(timeline[1]["genres"].empty());
  EXPECT_EQ(timeline[2]["genres"][0]["name"], "drums");
  EXPECT_EQ(timeline[2]["endSeconds"], 32);
}

TEST_F(OwnGenresTest, EveryProtocolScoresEverySystem) {
  const json split =
      json::parse(Train({"evaluate", labels_, "--protocol", "split", "--baselines", "--json"}).out);
  EXPECT_EQ(split["files"], 6);
  EXPECT_EQ(split["systems"].size(), 8);
  for (const auto& [name, scores] : split["systems"].items()) {
    // So few steps do not carry a stack of sigmoid layers far.
    if (name.starts_with("baseline DNN") && !name.ends_with("1")) continue;
    EXPECT_EQ(scores["accuracy"]["mean"], 1) << name;
  }
  const Outcome paper = Train({"evaluate", labels_, "--protocol", "paper", "--folds", "2",
                               "--repeats", "2", "--preset", "paper", "--epochs", "1",
                               "--labeller-epochs", "1", "--classifier-epochs", "1"});
  EXPECT_TRUE(Holds(paper.out, "24 files tested, by the paper's protocol: 2 x 2 random folds"));
}

// Each artist's songs sound alike, but their genres are arbitrary, so only a leak can score.
TEST_F(OwnGenresTest, ArtistFoldsDoNotRewardKnowingTheArtist) {
  std::string rows = "path,genre,artist\n";
  for (int take = 0; take < 36; ++take) {
    const int artist = take / 3;
    const std::string name = absl::StrCat("take", take, ".wav");
    folder_.Write(name, Wav({Music(Style::kPiano, artist, 2 + take % 3 * 0.1)}));
    absl::StrAppend(&rows, name, ",genre ", artist % 2, ",", artist, "\n");
  }
  const auto accuracy = [&, labels = folder_.Write("takes.csv", rows)](const char* protocol) {
    const Outcome outcome =
        Train({"evaluate", labels, "--protocol", protocol, "--folds", "3", "--json"});
    return json::parse(outcome.out)["systems"]["calibrated model"]["accuracy"]["mean"];
  };
  EXPECT_GT(accuracy("paper"), 0.9);
  EXPECT_LT(accuracy("artist"), 0.8);
}

TEST_F(OwnGenresTest, UnusableLabelsAreReportedBeforeAnyAudioIsRead) {
  const auto complaint = [&](const std::string& rows) {
    const Outcome outcome =
        Train({"evaluate", folder_.Write("bad.csv", "path,genre\n" + rows), "--protocol", "paper"});
    EXPECT_EQ(outcome.exit_status, 1);
    EXPECT_FALSE(std::filesystem::exists(folder_ / "cache"));
    return outcome.err;
  };
  EXPECT_TRUE(Holds(complaint("0.wav,a\ngone.wav,b\n"), "row 3: no such file"));
  EXPECT_TRUE(Holds(complaint("0.wav,a\n1.wav,\n"), "row 3: no genre"));
  EXPECT_TRUE(Holds(complaint("0.wav,Rock\n1.wav,rock\n"), "at least two genres"));
  EXPECT_TRUE(Holds(complaint("0.wav,a\n1.wav,b\n"), "for 10 folds: the genre \"a\" has 1 usable"));
}

TEST_F(OwnGenresTest, TheLastClassifierThatALibraryIsGivenPredictsItsGenres) {
  ASSERT_EQ(Train({"bottleneck", "--labelled", labels_, "-o", folder_ / "own.akin"}).exit_status,
            0);
  const TestServer server(folder_ / "library.db");
  server.Cli({"add", folder_ / "19.wav"});
  const auto genre_count = [&] {
    EXPECT_EQ(server.Cli({"check"}).exit_status, 0);
    return json::parse(server.Cli({"--json", "classify", "1"}).out)["genres"].size();
  };
  const size_t shipped_count = genre_count();
  ASSERT_EQ(server.Cli({"reindex", "--models", folder_ / "own.akin"}).exit_status, 0);
  EXPECT_EQ(genre_count(), 3);
  EXPECT_EQ(server.List().at(0).predicted_genre(), "drums");
  EXPECT_TRUE(Holds(server.Cli({"info"}).out, "Genres: drums, organ, piano"));
  ASSERT_EQ(server.Cli({"reindex", "--shipped"}).exit_status, 0);
  EXPECT_EQ(genre_count(), shipped_count);
  EXPECT_NE(server.List().at(0).predicted_genre(), "drums");

  const std::string speech = folder_ / "speech.wav";
  Execute({"espeak-ng", "-w", speech, "Nobody told this model about speech, and yet it knows."});
  const TestServer own(folder_ / "own.db", {"--models", folder_ / "own.akin"});
  EXPECT_TRUE(Holds(own.Cli({"classify", speech}).out, "probably not music"));
}

}  // namespace
}  // namespace akin
