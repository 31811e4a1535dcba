#include "tests/support/frozen.h"

#include <nlohmann/json.hpp>

#include "tests/support/programs.h"

namespace akin {
namespace {

// The tunes of the frozen library were made so, at the pitch in their names.
std::string Tune(const TempFolder& folder, int hz) {
  return Ffmpeg(
      {"-f", "lavfi", "-i",
       absl::StrCat("aevalsrc=0.3*sin(2*PI*t*", hz,
                    "*(1+mod(floor(t*3)\\,5)/4))*exp(-4*mod(t*3\\,1))+0.02*random(0):s=22050:d=8"),
       folder / absl::StrCat(hz, ".wav")});
}

void ExpectTheFrozenLibrary(const TestServer& server, const TempFolder& folder,
                            const std::string& file) {
  std::vector<std::string> titles;
  for (const v1::Track& track : server.List())
    titles.push_back(absl::StrCat(track.id(), track.title()));
  EXPECT_EQ(titles, (Arguments{"1Low", "2Lower", "3High", "4One", "5Two"}));
  EXPECT_EQ(server.List()[0].artist(), "Édith");
  EXPECT_EQ(server.List()[0].year(), 1965);
  EXPECT_EQ(server.List()[4].start_seconds(), 4);
  EXPECT_TRUE(Holds(server.Cli({"--origin", "frozen", "failures"}).out, "broken.mp3"));
  EXPECT_EQ(server.Cli({"check"}).exit_status, 0);

  const auto neighbours =
      nlohmann::json::parse(server.Cli({"--json", "similar", "1"}).out).at("neighbours");
  const std::vector<std::pair<std::string, double>> expected = {
      {"2", 0.162634}, {"4", 0.522389}, {"5", 0.523223}, {"3", 0.608325}};
  for (size_t rank = 0; rank < expected.size(); ++rank) {
    EXPECT_EQ(neighbours.at(rank)["track"]["id"], expected[rank].first);
    EXPECT_NEAR(neighbours.at(rank)["distance"], expected[rank].second, 1e-3);
  }

  // Today's front end must make of the audio what that release did.
  const std::string tune = Tune(folder, 110);
  for (const char* kind : {"default", "mcrbm", "bottleneck"}) {
    const auto best = nlohmann::json::parse(
        server.Cli({"--json", "similar", tune, "--descriptor", kind}).out)["neighbours"][0];
    EXPECT_EQ(best["track"]["id"], "1") << kind;
    EXPECT_GT(best["similarity"], 0.999) << kind;
  }
  for (const std::string& seed : Arguments{"1", tune}) {
    const auto genre =
        nlohmann::json::parse(server.Cli({"--json", "classify", seed}).out)["genres"][0];
    EXPECT_EQ(genre["name"], "low");
    EXPECT_EQ(genre["votes"], 42);
  }
  if (file >= "library-4.db") {
    const v1::Track track = server.List()[1];
    EXPECT_EQ(absl::StrCat(track.album_artist(), track.disc_number(), track.track_number(),
                           track.key(), track.bpm(), track.accepted_genre()),
              "Trio23A minor123.5low");
    EXPECT_EQ(server.Cli({"--origin", "frozen", "exclude"}).out, "*.tmp\n/srv/podcasts\n");
  }
  if (file >= "library-6.db") {
    EXPECT_EQ(server.List()[2].labels().at("region"), "de;fr");
    EXPECT_TRUE(Holds(server.Cli({"list", "--label-range", "plays=10-"}).out, "High"));
  }
  const bool has_missing = file >= "library-3.db";
  EXPECT_EQ(server.Add(tune).id(), has_missing ? 8 : 7);
  if (has_missing) {
    EXPECT_TRUE(Holds(server.Cli({"list", "--missing", "away"}).out, "/srv/440.wav"));
  }
}

class FrozenTest : public testing::TestWithParam<const char*> {
 protected:
  TempFolder folder_;
  const std::string copy_ = folder_.Write("frozen.db", Contents(FrozenPath(GetParam())));
};

TEST_P(FrozenTest, OpensWhole) {
  ExpectTheFrozenLibrary(TestServer(copy_, {"--models", FrozenPath("models-1")}), folder_,
                         GetParam());
}

TEST_P(FrozenTest, RestoresWhole) {
  const TestServer server(folder_ / "library.db");
  EXPECT_EQ(server.Cli({"restore", copy_}).err, "restored 5 tracks\n");
  ExpectTheFrozenLibrary(server, folder_, GetParam());
}

INSTANTIATE_TEST_SUITE_P(Schemas, FrozenTest,
                         testing::Values("library-1.db", "library-2.db", "library-3.db",
                                         "library-4.db", "library-5.db", "library-6.db"));

TEST(FrozenNetworksTest, HearWhatTheyDid) {
  const TempFolder folder;
  const TestServer server(folder / "library.db", {"--models", FrozenPath("networks-1")});
  const v1::Track low = server.Add(Tune(folder, 110));
  EXPECT_EQ(server.Add(Tune(folder, 330)).key(), "E major");
  EXPECT_EQ(low.key(), "A major");
  EXPECT_NEAR(low.bpm(), 180, 0.2);
  EXPECT_NEAR(low.energy(), 0.72, 0.015);
  EXPECT_NEAR(low.valence(), 0.17, 0.015);
  EXPECT_NEAR(low.instrumental(), 0.94, 0.015);
  const auto ask = [&](const char* command) {
    return nlohmann::json::parse(server.Cli({"--json", command, "1"}).out);
  };
  EXPECT_NEAR(ask("similar")["neighbours"][0]["distance"], 0.5606, 2e-3);
  EXPECT_NEAR(ask("classify")["genres"][0]["probability"], 0.5205, 2e-3);
}

}  // namespace
}  // namespace akin
