#include <numeric>
#include <set>

#include "absl/strings/str_split.h"
#include "models/math/random.h"
#include "tests/support/collection.h"
#include "tests/support/frozen.h"

namespace akin {
namespace {

// Ids 1 to 12 are piano, 13 to 24 drums and 25 to 36 organ. Each three are an album by an artist.
class MixesTest : public CollectionTest {
 protected:
  MixesTest() {
    std::string labels = "path,title,artist,album\n";
    for (int i = 0; i < 36; ++i) {
      const std::string song =
          Song(absl::StrCat(10 + i / 3, "/", i % 3, ".wav"), i, static_cast<Style>(i / 12));
      absl::StrAppend(&labels, song, ",Song ", i + 1, ",Artist ", i / 3, ",Album ", i / 3, "\n");
    }
    Rescan({"-j", "1", "--labels", folder_.Write("labels.csv", labels)});
  }

  // The genre model may take generated tunes for tones.
  std::vector<int> Mix(Arguments arguments) const {
    if (arguments.front() != "order")
      arguments.insert(arguments.begin(), {"playlist", "--any-sound"});
    std::vector<int> ids;
    for (const absl::string_view id : absl::StrSplit(Fields("id", arguments), " | "))
      ids.push_back(std::stoi(std::string(id)));
    return ids;
  }

  static size_t CountOf(Style style, const std::vector<int>& ids) {
    return std::ranges::count(ids, static_cast<int>(style), [](int id) { return (id - 1) / 12; });
  }

  std::string Excuse(Arguments arguments) const {
    arguments.insert(arguments.begin(), {"playlist", "--any-sound"});
    return server_.Cli(arguments).err;
  }
};

TEST_F(MixesTest, AVariedSeedGivesAVariedMixWithoutItsOwnTracks) {
  const std::string list = folder_.Write("list.m3u", "music/10/0.wav\nmusic/14/0.wav\ngone.wav\n");
  for (Arguments seeds :
       {Arguments{"album:album 0", "artist:Artist 4"}, {music_ + "/10", music_ + "/14"}, {list}}) {
    seeds.insert(seeds.end(), {"-k", "8", "--artist-spacing", "0"});
    const std::vector<int> ids = Mix(seeds);
    EXPECT_EQ(CountOf(Style::kPiano, ids), 4) << seeds[0];
    EXPECT_EQ(CountOf(Style::kDrums, ids), 4) << seeds[0];
    EXPECT_EQ(std::ranges::count(ids, 1) + std::ranges::count(ids, 13), 0);
  }
  EXPECT_EQ(Ask({"similar", music_ + "/10", "-k", "100"})[0]["neighbours"].size(), 33);
  EXPECT_EQ(Mix({music_, "--with-seeds", "-k", "36", "--artist-spacing", "0"}).size(), 36);
  EXPECT_TRUE(Holds(Excuse({"album:none"}), "no album whose whole name is \"none\""));

  for (const char* by : {"album", "artist"}) {
    const Json groups = Ask({"similar", "album:Album 4", "--by", by, "-k", "100"})[0]["groups"];
    ASSERT_EQ(groups.size(), 11);
    EXPECT_EQ((std::set<Json>{groups[0]["artist"], groups[1]["artist"], groups[2]["artist"]}),
              (std::set<Json>{"Artist 5", "Artist 6", "Artist 7"}));
  }
}

TEST_F(MixesTest, ARandomSeedRepeatsAListAndTheRulesHold) {
  const auto varied = [&](const char* seed) {
    return Mix({"1", "-k", "8", "--variety", "0.5", "--random-seed", seed});
  };
  EXPECT_EQ(varied("1"), varied("1"));
  EXPECT_NE(varied("1"), varied("2"));
  EXPECT_TRUE(Holds(Excuse({"1", "--variety", "1"}), "repeats this list"));
  // A draw by rank alone would give piano little over half of the time.
  size_t pianos = 0;
  for (const char* seed : {"1", "2", "3", "4", "5"}) {
    pianos += CountOf(Style::kPiano, Mix({"1", "-k", "5", "--artist-spacing", "0", "--variety",
                                          "0.2", "--random-seed", seed}));
  }
  EXPECT_GE(pianos, 20);

  EXPECT_EQ(Mix({"1", "--max-per-artist", "1"}).size(), 12);
  EXPECT_EQ(Mix({"1", "--max-per-album", "2", "--artist-spacing", "0"}).size(), 24);
  const std::vector<int> ids =
      Mix({"1", "-k", "99", "--artist-spacing", "0", "--avoid", "album:Album 1", "--avoid", "2"});
  EXPECT_EQ(ids.size(), 31);
  EXPECT_EQ(std::ranges::count(ids, 2) + std::ranges::count(ids, 5), 0);

  Ask({"tag", "2", "--title", "Song 1 (Live)"});
  Ask({"tag", "5", "--title", "Song 4 - 2011 Remaster"});
  // Another artist's is a cover.
  Ask({"tag", "8", "--title", "Song 1"});
  EXPECT_EQ(Mix({"1", "-k", "99", "--artist-spacing", "0"}).size(), 33);
}

TEST_F(MixesTest, AShortListSaysWhyAndWhatWouldLengthenIt) {
  EXPECT_TRUE(Holds(Excuse({"1", "--album", "Album 1"}),
                    "spacing of artists keeps out 2 tracks; try --artist-spacing 0"));
  EXPECT_TRUE(Holds(Excuse({"1", "--artist", "Artist 1"}), "the filters keep out 32 tracks"));
  EXPECT_TRUE(
      Holds(Excuse({"1", "--max-per-artist", "1"}), "--max-per-artist keeps out 23 tracks"));
  EXPECT_TRUE(
      Holds(Excuse({"1", "-k", "99", "--artist-spacing", "0"}), "the library has only 36 tracks"));
  EXPECT_TRUE(
      Holds(Excuse({"album:Album 1", "--artist", "Artist 1"}), "(3 tracks); try --with-seeds"));
  EXPECT_FALSE(Holds(Excuse({"1", "-k", "5"}), "short"));
  EXPECT_EQ(Mix({"1", "--artist", "Artist 1"}).size(), 3);
  EXPECT_EQ(Mix({"1", "--artist", "Artist 1", "--artist", "Artist 2"}).size(), 6);
}

TEST_F(MixesTest, AnOrderFlowsAndKeepsEveryTrack) {
  std::vector<int> shuffled(36);
  std::iota(shuffled.begin(), shuffled.end(), 1);
  Random(1).Shuffle(shuffled);
  std::string lines;
  for (const int id : shuffled)
    absl::StrAppend(&lines, "music/", 10 + (id - 1) / 3, "/", (id - 1) % 3, ".wav\n");
  const std::string list = folder_.Write("list.m3u8", lines);
  EXPECT_EQ(Mix({"order", list, "--order", "nearest"}), shuffled);

  const std::vector<int> flowing = Mix({"order", list, "--keep-first", "--artist-spacing", "0"});
  EXPECT_TRUE(std::ranges::is_permutation(flowing, shuffled));
  EXPECT_EQ(flowing.front(), shuffled.front());
  size_t changes_of_style = 0;
  for (size_t i = 1; i < flowing.size(); ++i)
    changes_of_style += (flowing[i] - 1) / 12 != (flowing[i - 1] - 1) / 12 ? 1 : 0;
  EXPECT_LE(changes_of_style, 3);

  const std::vector<int> spaced = Mix({"1", "-k", "20", "--order", "flow"});
  for (size_t i = 0; i + 3 < spaced.size(); ++i)
    EXPECT_EQ(std::set({(spaced[i] - 1) / 3, (spaced[i + 1] - 1) / 3, (spaced[i + 2] - 1) / 3,
                        (spaced[i + 3] - 1) / 3})
                  .size(),
              4);

  const Arguments energies =
      absl::StrSplit(Fields("energy", {"order", list, "--order", "rising"}), " | ");
  EXPECT_TRUE(std::ranges::is_sorted(energies, {},
                                     [](const std::string& text) { return std::stod(text); }));
  EXPECT_NE(energies.front(), energies.back());

  for (const auto& [id, bpm] : {std::pair("1", "100"), {"2", "140"}, {"3", "120"}})
    Ask({"tag", id, "--bpm", bpm});
  EXPECT_EQ(Mix({"order", "1", "2", "3", "--by-tempo", "--keep-first"}), (std::vector{1, 3, 2}));
  for (const auto& [id, key] : {std::pair("1", "8A"), {"2", "10A"}, {"3", "9A"}})
    Ask({"tag", id, "--in-key", key});
  EXPECT_EQ(Mix({"order", "1", "2", "3", "--by-key", "--keep-first"}), (std::vector{1, 3, 2}));

  EXPECT_TRUE(Holds(server_.Cli({"order", list, "--album", "Album 1"}).err, "keep out 33 tracks"));
  EXPECT_EQ(server_.Cli({"order", list, "--album", "Album 1", "-o", list}).exit_status, 1);
  EXPECT_EQ(Contents(list), lines);
  for (const char* more : {"gone.wav\n", "music/10/0.wav\n"}) {
    folder_.Write("list.m3u8", lines + more);
    EXPECT_EQ(server_.Cli({"order", list, "-o", list}).exit_status, 1);
    EXPECT_EQ(Contents(list), lines + more);
  }
}

using AvoidingTest = CollectionTest;

TEST_F(AvoidingTest, AnotherEncodingStaysOutToo) {
  for (int i = 1; i <= 3; ++i) Song(absl::StrCat(i, "/a.wav"), i, Style::kPiano, 12);
  Ffmpeg({"-i", music_ + "/2/a.wav", "-af", "volume=0.6", music_ + "/3/b.mp3"});
  Rescan({"-j", "1"});
  for (const std::string& avoided : Arguments{"2", music_ + "/2", music_ + "/2/a.wav"}) {
    EXPECT_EQ(Fields("id", {"playlist", "1", "--any-sound", "--avoid", avoided}), "3");
    EXPECT_EQ(Ask({"similar", "1", "--avoid", avoided})[0]["neighbours"].size(), 1);
  }
}

using TraitFiltersTest = CollectionTest;

TEST_F(TraitFiltersTest, TempoAndKeyMatchAsDjsExpectAndATagWins) {
  int number = 0;
  for (const double bpm : {120, 123, 61, 150})
    folder_.Write(absl::StrCat("music/", ++number, ".wav"), Wav({Clicks(bpm, 12)}));
  for (const int tonic : {0, 7, 6})
    folder_.Write(absl::StrCat("music/", ++number, ".wav"), Wav({Cadence(tonic, 95, 8)}));
  Rescan({"-j", "1"});
  EXPECT_EQ(Fields("id", {"list", "--bpm", "119-126"}), "1 | 2");
  EXPECT_EQ(Fields("id", {"list", "--bpm", "119-126", "--half-or-double"}), "1 | 2 | 3");
  EXPECT_EQ(Fields("id", {"list", "--in-key", "8B"}), "5");
  EXPECT_EQ(Fields("id", {"list", "--in-key", "Am", "--compatible-keys"}), "5");
  const auto near = [&](const Arguments& command) { return Ask(command)[0]["neighbours"].size(); };
  EXPECT_EQ(near({"similar", "1", "--bpm-within", "4"}), 1);
  EXPECT_EQ(
      near({"similar", folder_.Write("seed.wav", Wav({Clicks(121, 12)})), "--bpm-within", "4"}), 2);
  EXPECT_EQ(near({"similar", "5", "--same-key", "--compatible-keys"}), 1);
  EXPECT_EQ(near({"similar", "5", "--compatible-keys"}), 1);
  EXPECT_TRUE(Holds(server_.Cli({"similar", "1", "--same-key"}).err, "the seed has no clear key"));
  EXPECT_TRUE(Holds(server_.Cli({"list", "--mood", "angry"}).err, "is none of"));
  EXPECT_TRUE(Holds(server_.Cli({"list", "--columns", "key,energy"}).out, "F# major"));
  EXPECT_TRUE(Holds(server_.Cli({"export"}).out, ",bpm,key,energy,valence,instrumental,mood,"));

  // What was heard stays out of the tags, also from an export that is older than the models.
  const auto import = [&](const std::string& table) {
    return server_.Cli({"tag", "--labels", folder_.Write("t.csv", table)}).err;
  };
  EXPECT_TRUE(Holds(import("id,bpm,predicted_bpm\n2,99,99\n3,,\n"), "0 tracks tagged"));
  EXPECT_TRUE(Holds(import("id,energy\n2,0.01\n"), "energy is what akin hears"));

  Ffmpeg({"-i", music_ + "/4.wav", "-metadata", "BPM=75", "-metadata", "INITIALKEY=F#m",
          music_ + "/8.flac"});
  Rescan();
  Ask({"tag", "1", "--bpm", "75"});
  EXPECT_EQ(Fields("id", {"list", "--bpm", "75"}), "1 | 8");
  EXPECT_EQ(Fields("key", {"info", "8"}), "F# minor");
  EXPECT_EQ(Fields("id", {"list", "--not-untagged", "bpm"}), "1 | 8");
}

TEST_F(TraitFiltersTest, AnOldLibrarySaysThatItLacksThemUntilItIsReindexed) {
  const TestServer old(folder_.Write("old.db", Contents(FrozenPath("library-2.db"))));
  old.Cli({"reindex", "--cancel"});
  old.Cli({"add", folder_.Write("music/a.wav", Wav({Clicks(120, 12)}))});
  for (const Arguments& question : {Arguments{"list", "--bpm", "120"},
                                    {"similar", "1", "--mood", "calm"},
                                    {"playlist", "1", "--order", "rising"}}) {
    const Outcome outcome = old.Cli(question);
    EXPECT_EQ(outcome.exit_status, 1);
    EXPECT_TRUE(Holds(outcome.err, "`akin reindex --shipped`"));
  }
  old.Cli({"reindex", "--shipped", "--anyway"});
  EXPECT_EQ(old.Cli({"--json", "list", "--bpm", "120"}).Lines().size(), 1);
}

}  // namespace
}  // namespace akin
