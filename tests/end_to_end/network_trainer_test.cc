#include <nlohmann/json.hpp>

#include "tests/support/npy.h"
#include "tests/support/programs.h"
#include "tests/support/synthetic_audio.h"

namespace akin {
namespace {

using nlohmann::json;

// Thirty tunes in three styles, of which the last six are for testing.
class NetworkTrainerTest : public testing::Test {
 protected:
  static constexpr std::array kStyles = {"piano", "drums", "organ"};

  NetworkTrainerTest() {
    std::string labels = "path,genre,artist,split\n";
    std::string rows = "path\n";
    std::vector<float> vectors(30 * kStyles.size());
    for (size_t seed = 0; seed < 30; ++seed) {
      const std::string name = absl::StrCat(seed, ".wav");
      folder_.Write(name, Wav({Music(static_cast<Style>(seed % 3), static_cast<int>(seed), 4)}));
      absl::StrAppend(&labels, name, ",", kStyles.at(seed % 3), ",", seed, ",",
                      seed < 21   ? "train"
                      : seed < 24 ? "valid"
                                  : "test",
                      "\n");
      absl::StrAppend(&rows, name, "\n");
      vectors[3 * seed + seed % 3] = 1;
    }
    labels_ = folder_.Write("labels.csv", labels);
    folder_.Write("teacher.rows.csv", rows);
    teacher_ = folder_.Write("teacher.npy", Npy(vectors, "<f4", "(30, 3)"));
  }

  static Outcome Train(Arguments arguments) {
    arguments.insert(arguments.begin(), "akin-train");
    Outcome outcome = Execute(arguments);
    EXPECT_EQ(outcome.exit_status, 0) << outcome.err;
    return outcome;
  }

  json Evaluate(const std::string& model, Arguments more = {}) const {
    more.insert(more.begin(), {"evaluate", labels_, "--models", folder_ / model, "--json"});
    return json::parse(Train(more).out);
  }

  TempFolder folder_;
  std::string labels_;
  std::string teacher_;
};

TEST_F(NetworkTrainerTest, TraitsAreLearntAndThoseWithoutLabelsStayAsShipped) {
  std::string table = "path;Energy;valence;split\n";
  for (size_t seed = 0; seed < 30; ++seed)
    absl::StrAppend(&table, seed, ".wav;0,", 2 + 3 * (seed % 3), ";0,", seed % 3 == 1 ? 8 : 3,
                    seed < 24 ? ";train\n" : ";test\n");
  const Outcome outcome =
      Train({"traits", folder_.Write("traits.csv", table), "-o", folder_ / "mine/traits.akin"});
  EXPECT_TRUE(Holds(outcome.err, "have a bpm, so that stays as shipped"));
  EXPECT_GT(std::stod(outcome.out.substr(outcome.out.rfind(' '))), 0.7) << outcome.out;
  const TestServer server(folder_ / "library.db", {"--models", folder_ / "mine"});
  EXPECT_GT(server.Add(folder_ / "26.wav").energy(), 0.65);
  EXPECT_NEAR(server.Add(folder_.Write("clicks.wav", Wav({Clicks(120, 12)}))).bpm(), 120, 1);
}

TEST_F(NetworkTrainerTest, AFileThatIsHeldOutInOneTableIsNotLearntFromAnother) {
  const std::string other =
      folder_.Write("other.csv", "path,genre,artist,split\n29.wav,organ,29,train\n");
  for (const char* trainer : {"default", "genres"}) {
    EXPECT_TRUE(
        Holds(Execute({"akin-train", trainer, other, labels_, "-o", folder_ / "a.akin"}).err,
              "29.wav is labelled twice, differently"));
  }
}

TEST_F(NetworkTrainerTest, AFreshNetworkLearnsItsTeacherAlikeOnAnyThreads) {
  const auto train = [&](const std::string& name, const std::string& threads) {
    return Train({"default", labels_, "--teacher", teacher_, "--fresh", "--layers",
                  "8:5x5/4x4,16:3x3/4x2,16:1x12/1x1p,16,8", "--steps", "100", "--batch", "128",
                  "--learning-rate", "0.02", "--threads", threads, "-o", folder_ / name})
        .err;
  };
  const std::string log = train("one.akin", "1");
  EXPECT_GT(std::stod(log.substr(log.find("it explains ") + 12)), 80) << log;
  train("two.akin", "2");
  const std::string model = Contents(folder_ / "one.akin");
  EXPECT_TRUE(Contents(folder_ / "two.akin") == model);
  EXPECT_TRUE(Holds(train("one.akin", "2"), "resuming after step 100"));
  EXPECT_TRUE(Contents(folder_ / "one.akin") == model);

  const json scores = Evaluate("one.akin", {"--queries", "test", "--vectors", teacher_});
  EXPECT_EQ(scores["systems"]["default"]["accuracyByK"][4], 1);
  // Each tune has nine others of its style.
  EXPECT_NEAR(scores["systems"]["teacher.npy"]["precisionAt10"]["mean"], 0.9, 1e-6);
  EXPECT_EQ(Evaluate("one.akin", {"--queries", "train"})["heardInTraining"]["default"], 21);
}

TEST_F(NetworkTrainerTest, TheShippedModelAdaptsWithoutATeacherAndForgetsLittle) {
  Train({"default", labels_, "--steps", "8", "--batch", "32", "-o", folder_ / "plain.akin"});
  Train({"default", labels_, "--learn", "Genre", "--steps", "8", "--batch", "32", "-o",
         folder_ / "labelled.akin"});
  EXPECT_EQ(Evaluate("plain.akin")["systems"]["default"]["accuracyByK"][0], 1);
  EXPECT_NEAR(Evaluate("labelled.akin")["systems"]["default"]["precisionAt10"]["mean"], 0.9, 0.01);

  const TestServer server(folder_ / "library.db", {"--models", folder_ / "plain.akin"});
  for (const char* name : {"24.wav", "25.wav", "27.wav"}) server.Add(folder_ / name);
  EXPECT_EQ(json::parse(server.Cli({"--json", "similar", "1"}).out)["neighbours"][0]["track"]["id"],
            "3");
}

TEST_F(NetworkTrainerTest, OwnGenresHoldOnOtherEncodingsAndRejectSpeech) {
  Train({"genres", labels_, "-o", folder_ / "own.akin"});
  const json scores =
      Evaluate("own.akin", {"--classify", "--queries", "test", "--predictions", folder_ / "p.csv"});
  EXPECT_EQ(scores["labelled"]["sureAndRight"], 6);
  EXPECT_TRUE(Holds(Contents(folder_ / "p.csv"), "25.wav\",\"drums\",\"drums\","));
  for (const char* output : {"--predictions", "--report"}) {
    const Outcome refused = Execute({"akin-train", "evaluate", labels_, output, labels_});
    EXPECT_TRUE(Holds(refused.err, "would overwrite"));
  }

  const TestServer server(folder_ / "library.db", {"--models", folder_ / "own.akin"});
  const std::string poor =
      Ffmpeg({"-i", folder_ / "26.wav", "-ar", "16000", "-b:a", "24k", folder_ / "poor.mp3"});
  EXPECT_EQ(server.Add(poor).predicted_genre(), "organ");
  const std::string speech = folder_ / "speech.wav";
  Execute({"espeak-ng", "-w", speech, "Nobody told this model about speech, and yet it knows."});
  EXPECT_TRUE(Holds(server.Cli({"classify", speech}).out, "probably not music"));
}

TEST_F(NetworkTrainerTest, AModelKnowsItsTrainingFilesInAnotherEncoding) {
  const std::string song = folder_.Write("long.wav", Wav({Music(Style::kPiano, 77, 12)}));
  Train({"default", labels_, song, "--steps", "0", "-o", folder_ / "m.akin"});
  Ffmpeg({"-i", song, folder_ / "copy.mp3"});
  folder_.Write("other.wav", Wav({Music(Style::kPiano, 78, 12)}));
  const std::string table = folder_.Write("t.csv", "path,genre\ncopy.mp3,a\nother.wav,b\n");
  EXPECT_TRUE(Holds(Train({"evaluate", table, "--models", folder_ / "m.akin"}).out,
                    "the default model heard 1 of the tested files"));
}

TEST_F(NetworkTrainerTest, VariedClipsComeFromTrainingRowsAloneAndRepeat) {
  const auto vary = [&](const std::string& name, const std::string& threads) {
    return Train({"vary", labels_, "-o", folder_ / name, "--threads", threads}).err;
  };
  EXPECT_TRUE(Holds(vary("one", "1"), "music: 21 files"));
  vary("two", "2");
  EXPECT_TRUE(Contents(folder_ / "one/000030.wav") == Contents(folder_ / "two/000030.wav"));
  EXPECT_EQ(Execute({"ffprobe", "-v", "error", "-show_entries", "stream=sample_rate,duration",
                     "-of", "csv=p=0", folder_ / "one/000030.wav"})
                .out,
            "16000,9.000000\n");
}

TEST_F(NetworkTrainerTest, SaysWhatIsWrongWithAJob) {
  const auto complaint = [&](Arguments arguments) {
    arguments.insert(arguments.begin(), {"akin-train", "default", "-o", folder_ / "m.akin"});
    const Outcome outcome = Execute(arguments);
    EXPECT_EQ(outcome.exit_status, 1);
    return outcome.err;
  };
  EXPECT_TRUE(Holds(complaint({labels_, "--learn", "mood"}), "the column mood"));
  EXPECT_TRUE(Holds(complaint({folder_ / "0.wav"}), "at least 20"));
  EXPECT_TRUE(Holds(complaint({labels_, "--from", AKIN_SOURCE "/tests/frozen/models-1"}), "0.3.0"));
  const std::string stranger = folder_.Write("new.wav", Wav({Music(Style::kPiano, 40, 2)}));
  EXPECT_TRUE(Holds(complaint({stranger, "--teacher", teacher_}), "names none"));
  EXPECT_FALSE(std::filesystem::exists(folder_ / "m.akin"));
}

}  // namespace
}  // namespace akin
