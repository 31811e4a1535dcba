#include <cstring>
#include <set>

#include "tests/support/collection.h"

namespace akin {
namespace {

// Twelve songs of 8 s. Song n has the id n + 1, the style n % 3 and the year 1960 + n.
class QuestionsTest : public CollectionTest {
 protected:
  using Ids = std::vector<int>;

  QuestionsTest() {
    constexpr std::array kArtists = {"The Beatles", "beatles ", "Nina", ""};
    std::string rows = "path,title,artist,album,genre,year\n";
    for (int n = 0; n < 12; ++n) {
      const std::string name = absl::StrCat(n < 6 ? "a/" : "ab/", n + 10, ".wav");
      Song(name, n, static_cast<Style>(n % 3), n == 11 ? 12 : 8);
      absl::StrAppend(&rows, name, ",Song ", n, ",", kArtists.at(n / 3), ",Side ", n % 2, ",style",
                      n % 3, ",", 1960 + n, "\n");
    }
    Rescan({"-j", "1", "--labels", folder_.Write("music/labels.csv", rows)});
  }

  static Ids IdsOf(const Json& tracks) {
    Ids ids;
    for (const Json& item : tracks)
      ids.push_back(std::stoi(item.value("track", item)["id"].get<std::string>()));
    return ids;
  }
  static Ids Sorted(Ids ids) {
    std::ranges::sort(ids);
    return ids;
  }
  Ids Similar(Arguments arguments) const {
    arguments.insert(arguments.begin(), "similar");
    return IdsOf(Ask(arguments).at(0)["neighbours"]);
  }
  Ids Tracks(const Arguments& command) const { return IdsOf(Ask(command).at(0)["tracks"]); }
};

TEST_F(QuestionsTest, AFilterMeansTheSameInEveryKindOfQuery) {
  const std::string from = Song("../from.wav", 50, Style::kPiano);
  // So that generated tunes may be on the way, even if the genre model takes them for tones.
  const std::string to = folder_.Write("to.wav", Wav({Noise(1, 8)}));
  const std::vector<std::pair<Arguments, Ids>> cases = {
      {{"--artist", " BEATLES"}, {1, 2, 3, 4, 5, 6}},
      {{"--not-artist", "the beatles", "--not-artist", ""}, {7, 8, 9, 10, 11, 12}},
      {{"--album", "side 1", "--genre", "STYLE0", "--genre", "style1"}, {2, 4, 8, 10}},
      {{"--year", "1968-", "--not-year", "1970"}, {9, 10, 12}},
      {{"--length", "0:10-"}, {12}},
      {{"--under", music_ + "/a", "--not-genre", "style0", "--not-album", "Side 0"}, {2, 6}},
      {{"--not-uri-prefix", FileUri(music_ + "/a/"), "--not-predicted-genre", "polka"},
       {7, 8, 9, 10, 11, 12}}};
  for (const auto& [options, expected] : cases) {
    const auto with = [&, &filter = options](Arguments command) {
      command.insert(command.end(), filter.begin(), filter.end());
      return command;
    };
    SCOPED_TRACE(options.front());
    EXPECT_EQ(IdsOf(Ask(with({"list"}))), expected);
    EXPECT_EQ(IdsOf(Ask(with({"export"}))), expected);
    EXPECT_EQ(Sorted(Similar(with({from, "-k", absl::StrCat(expected.size())}))), expected);
    EXPECT_EQ(Sorted(Tracks(with({"playlist", from, "--artist-spacing", "0", "--any-sound"}))),
              expected);
    EXPECT_EQ(Sorted(Tracks(with({"path", from, to}))), expected);
    size_t votes = 0;
    const Json answer = Ask(with({"classify", from, "--method", "knn"})).at(0);
    for (const Json& genre : answer["genres"]) votes += genre["votes"].get<size_t>();
    EXPECT_EQ(votes, expected.size());
  }
}

TEST_F(QuestionsTest, SeedsByWordsSeveralAtOnceAndToSteerAwayFrom) {
  EXPECT_EQ(Similar({"song 1"}), Similar({"2"}));
  EXPECT_EQ(Similar({"NINA - song 7"}), Similar({"8"}));
  EXPECT_TRUE(Holds(server_.Cli({"similar", "nina"}).err,
                    "several tracks fit; add words, or use an id: 7 (Nina - Song 6)"));
  EXPECT_TRUE(Holds(server_.Cli({"similar", "zappa"}).err, "no track's tags fit"));
  EXPECT_EQ(IdsOf(Ask({"list", "nina", "side"})), (Ids{7, 8, 9}));

  for (const int id : Similar({"1", "2", "-k", "4"})) EXPECT_NE(id % 3, 0);
  // Steering away from a piano brings the drums forward, and the other way round.
  EXPECT_EQ(Similar({"--unlike", "4", "1", "2"}).front() % 3, 2);
  EXPECT_EQ(Similar({"--unlike", "5", "1", "2"}).front() % 3, 1);
  EXPECT_EQ(Sorted(Similar({"1", "7", "--other-artists"})), (Ids{10, 11, 12}));

  const Outcome each = server_.Cli({"--json", "similar", "--each", "1", "99", "3"});
  EXPECT_EQ(each.exit_status, 1);
  EXPECT_TRUE(Holds(each.err, "99: there is no track"));
  EXPECT_EQ(IdsOf(Json::parse(each.Lines().at(2))["neighbours"]), Similar({"3"}));
}

TEST_F(QuestionsTest, ATimeRangeHearsOnlyThatPart) {
  const std::string medley = folder_.Write(
      "medley.wav", Wav({Joined({Music(Style::kDrums, 60, 6), Music(Style::kOrgan, 60, 6)})}));
  EXPECT_EQ(Sorted(Similar({medley, "--range", "0-6", "-k", "4"})), (Ids{2, 5, 8, 11}));
  EXPECT_EQ(Sorted(Similar({medley, "--range", "0:06-", "-k", "4"})), (Ids{3, 6, 9, 12}));
  EXPECT_TRUE(
      Holds(server_.Cli({"similar", medley, "--range", "1:00-"}).err, "the audio ends at 0:12"));
}

TEST_F(QuestionsTest, APlaylistSpacesArtistsAndHasNoRecordingTwice) {
  Ask({"add", Ffmpeg({"-i", music_ + "/ab/19.wav", folder_ / "copy.mp3"})});
  const Json tracks = Ask({"playlist", "1", "--artist-spacing", "2"}).at(0)["tracks"];
  const Ids ids = IdsOf(tracks);
  EXPECT_EQ(std::ranges::count(ids, 10) + std::ranges::count(ids, 13), 1);
  EXPECT_GE(ids.size(), 7);
  const auto artist = [](int id) { return id <= 6 ? 0 : id <= 9 ? 1 : id; };
  for (size_t i = 0; i < ids.size(); ++i) {
    for (size_t j = i + 1; j < std::min(i + 3, ids.size()); ++j)
      EXPECT_NE(artist(ids[i]), artist(ids[j]));
  }
  const Ids timed = Tracks({"playlist", "1", "--minutes", "0.3", "--with-seeds"});
  EXPECT_EQ(timed.size(), 3);
  EXPECT_EQ(timed.front(), 1);
}

TEST_F(QuestionsTest, APathPassesThroughWhatLiesBetween) {
  Ids expected;
  for (const float share : {0.0F, 0.03F, 0.15F, 0.6F, 1.0F}) {
    const int seed = 70 + static_cast<int>(expected.size());
    Samples blend = Scaled(Music(Style::kPiano, seed, 8), 1 - share);
    const Samples drums = Music(Style::kDrums, seed, 8);
    for (size_t i = 0; i < blend.size(); ++i) blend[i] += share * drums[i];
    expected.push_back(
        IdsOf(Ask({"add", folder_.Write(absl::StrCat("blends/", seed, ".wav"), Wav({blend}))}))
            .at(0));
  }
  EXPECT_EQ(Tracks({"path", "13", "17", "-k", "5", "--under", folder_ / "blends"}), expected);
  EXPECT_TRUE(Holds(server_.Cli({"path", "1", "1"}).err, "same recording"));
}

TEST_F(QuestionsTest, DuplicatesAreOtherEncodingsAndNotSoundAlikes) {
  EXPECT_TRUE(Ask({"duplicates"}).empty());
  const std::string song = music_ + "/a/10.wav";
  const std::string copy =
      Ffmpeg({"-i", song, "-af", "volume=-12dB", "-ar", "16000", folder_ / "1.mp3"});
  Ask({"add", "-j", "1", copy, Ffmpeg({"-i", song, folder_ / "2.opus"}),
       folder_.Write("3.wav", Contents(music_ + "/a/11.wav"))});
  const std::vector<Json> groups = Ask({"duplicates"});
  ASSERT_EQ(groups.size(), 2);
  EXPECT_EQ((std::set{IdsOf(groups[0]["tracks"]), IdsOf(groups[1]["tracks"])}),
            (std::set<Ids>{{1, 13, 14}, {2, 15}}));
  EXPECT_TRUE(Ask({"duplicates", "--under", music_}).empty());
  EXPECT_EQ(server_.List().size(), 15);
  // Its original does not vote for the copy.
  EXPECT_EQ(
      Ask({"classify", copy, "--method", "knn", "--genre", "style0"})[0]["genres"][0]["votes"], 3);
}

TEST_F(QuestionsTest, ExportsHoldTheStoredDescriptors) {
  const std::vector<float> expected =
      Ask({"describe", "2", "--descriptor", "mcrbm"}).at(0)["values"];
  const std::vector<float> exported = Ask({"export", "--descriptor", "mcrbm"}).at(1)["descriptor"];
  ASSERT_EQ(exported.size(), expected.size());
  for (size_t d = 0; d < expected.size(); ++d)
    EXPECT_NEAR(exported[d], expected[d], 1e-5 * expected[d]);

  ASSERT_EQ(server_.Cli({"export", "-o", folder_ / "all.npy", "--descriptor", "mcrbm"}).exit_status,
            0);
  const std::string npy = Contents(folder_ / "all.npy");
  EXPECT_TRUE(Holds(npy.substr(0, 128), "'shape': (12, 1137)"));
  ASSERT_EQ(npy.size(), 128 + 12 * 1137 * 4);
  std::vector<float> second_row(1137);
  std::memcpy(second_row.data(), &npy[128 + 1137 * 4], 1137 * 4);
  EXPECT_EQ(second_row, expected);

  // The table beside it is a labels file too.
  Ask({"tag", music_, "--artist", "Wrong"});
  Ask({"tag", "--labels", folder_ / "all.tracks.csv"});
  EXPECT_EQ(TrackOf("7")["artist"], "Nina");
}

}  // namespace
}  // namespace akin
