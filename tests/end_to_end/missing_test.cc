#include "client/rpc/client.h"
#include "tests/support/collection.h"
#include "tests/support/frozen.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

class MissingTest : public CollectionTest {
 protected:
  // Long enough for a fingerprint.
  std::string Encode(const std::string& name, int seed, Arguments options = {}) const {
    fs::create_directories(fs::path(music_ + "/" + name).parent_path());
    options.insert(options.begin(), {"-i", Song("../source.wav", seed, Style::kPiano, 12)});
    options.push_back(music_ + "/" + name);
    return Ffmpeg(options);
  }

  // Adds the folder, and gives each new track its id as an edit.
  void AddAndEdit() const {
    for (const Json& track : Ask({"add", "-j", "1", music_}))
      Ask({"tag", "id:" + track["id"].get<std::string>(), "--album", track["id"]});
  }

  // "ID/EDIT NAME" of each track.
  Arguments Listed(Arguments command = {"list"}) const {
    Arguments tracks;
    for (const Json& track : Ask(std::move(command))) {
      tracks.push_back(absl::StrCat(track["id"].get<std::string>(), "/",
                                    track["album"].get<std::string>(), " ",
                                    DisplayName(track["uri"]).substr(music_.size() + 1)));
    }
    return tracks;
  }
  Arguments Missing() const { return Listed({"list", "--missing"}); }
};

TEST_F(MissingTest, AVanishedMountPointIsInNoAnswerAndComesBackWithoutAnUpload) {
  Song("drive/a.wav", 1);
  Song("drive/b.wav", 2);
  Song("home/c.wav", 3);
  fs::copy_file(music_ + "/drive/a.wav", music_ + "/home/d.wav");
  AddAndEdit();
  const Arguments before = Listed();
  const Json neighbours = Ask({"similar", "3"});

  fs::rename(music_ + "/drive", folder_ / "unmounted");
  EXPECT_TRUE(Holds(Rescan({"--prune"}), "2 tracks gone missing"));
  EXPECT_TRUE(Holds(Rescan({"--prune"}), "0 tracks gone missing"));
  EXPECT_EQ(Missing(), (Arguments{"1/1 drive/a.wav", "2/2 drive/b.wav"}));
  for (const Arguments& question : std::vector<Arguments>{{"list"},
                                                          {"export"},
                                                          {"similar", "3"},
                                                          {"similar", "3", "--descriptor", "mcrbm"},
                                                          {"playlist", "3"},
                                                          {"path", "3", "4"},
                                                          {"duplicates"}}) {
    EXPECT_FALSE(Holds(Json(Ask(question)).dump(), "drive")) << question[0];
  }
  for (const char* command : {"similar", "classify", "info"})
    EXPECT_TRUE(Holds(server_.Cli({command, "1"}).err, "track 1 is missing"));
  EXPECT_TRUE(Holds(server_.Cli({"similar", "b.wa"}).err, "no track's tags fit"));
  EXPECT_TRUE(Holds(server_.Cli({"info"}).out, "2 tracks missing"));
  EXPECT_EQ(server_.Cli({"check"}).exit_status, 0);

  fs::rename(folder_ / "unmounted", music_ + "/drive");
  const std::string summary = Rescan();
  EXPECT_TRUE(Holds(summary, "0 files uploaded"));
  EXPECT_TRUE(Holds(summary, "2 tracks back"));
  EXPECT_EQ(Listed(), before);
  EXPECT_EQ(Json(Ask({"similar", "3"})), neighbours);
}

TEST_F(MissingTest, ASongReturnsElsewhereThoughAnotherHasTakenItsName) {
  const std::string song = Song("a.wav", 1);
  AddAndEdit();
  fs::rename(song, folder_ / "away.wav");
  Rescan({"--prune"});
  Song("a.wav", 2);
  Rescan();
  EXPECT_EQ(Listed(), (Arguments{"2/ a.wav"}));
  fs::rename(folder_ / "away.wav", music_ + "/b.wav");
  EXPECT_TRUE(Holds(Rescan(), "1 moved), 0 tracks analysed"));
  EXPECT_EQ(Listed(), (Arguments{"1/1 b.wav", "2/ a.wav"}));
  EXPECT_TRUE(Holds(Rescan(), "0 files uploaded"));
}

TEST_F(MissingTest, TagsTellANewVersionFromAnotherSongInTheSamePlace) {
  Encode("a.flac", 1, {"-metadata", "title=Tide"});
  AddAndEdit();
  Encode("a.flac", 2, {"-metadata", "title=Tide"});
  Rescan();
  EXPECT_EQ(Listed(), (Arguments{"1/1 a.flac"}));
  Encode("a.flac", 3, {"-metadata", "title=Shore"});
  EXPECT_TRUE(Holds(Rescan(), "a.flac: no longer holds 1 track"));
  EXPECT_EQ(Listed(), (Arguments{"2/ a.flac"}));
  EXPECT_EQ(Missing(), (Arguments{"1/1 a.flac"}));
}

TEST_F(MissingTest, AnAlbumCaughtHalfWrittenInAnyWayLosesNothing) {
  const std::string audio = Contents(Encode("disc.flac", 1));
  std::string sheet = "FILE disc.flac WAVE\n";
  for (int n = 1; n <= 4; ++n)
    absl::StrAppend(&sheet, "TRACK ", n, " AUDIO\nTITLE T", n, "\nINDEX 01 00:0", 3 * n - 3,
                    ":00\n");
  const auto write = [&](const std::string& flac, const std::optional<std::string>& cue) {
    folder_.Write("music/disc.flac", flac);
    cue ? fs::exists(folder_.Write("music/disc.cue", *cue)) : fs::remove(music_ + "/disc.cue");
    Rescan({"--prune"});
  };
  folder_.Write("music/disc.cue", sheet);
  AddAndEdit();
  const Json whole = Ask({"list"});
  const Json neighbours = Ask({"similar", "1"});
  ASSERT_EQ(whole.size(), 4);

  const std::string half = audio.substr(0, audio.size() * 45 / 100);
  const std::string zeros(audio.size(), '\0');
  std::vector<std::pair<std::string, std::optional<std::string>>> states = {
      {"", sheet},
      {audio.substr(0, 100), sheet},
      {half, sheet},
      {zeros, sheet},
      {half + zeros.substr(half.size()), sheet},
      {std::string(audio).replace(audio.size() / 3, audio.size() / 3, audio.size() / 3, '\0'),
       sheet},
      {audio, std::nullopt},
      {half, std::nullopt},
      {audio, std::string(sheet.size(), '\0')}};
  for (size_t size = 0; size < sheet.size(); size += 7)
    states.emplace_back(audio, sheet.substr(0, size));
  for (size_t i = 0; i < states.size(); ++i) {
    write(states[i].first, states[i].second);
    // Every other state follows the one before directly.
    if (i % 2 == 0 && i + 1 < states.size()) write(states[i + 1].first, states[i + 1].second);
    write(audio, sheet);
    ASSERT_EQ(Json(Ask({"list"})), whole) << "state " << i;
  }
  EXPECT_EQ(Json(Ask({"similar", "1"})), neighbours);

  write(half, sheet);
  EXPECT_EQ(Listed(), (Arguments{"1/1 disc.flac", "2/2 disc.flac"}));
  write("", sheet);
  EXPECT_EQ(Listed(), Arguments());
}

TEST_F(MissingTest, AnAlbumThatReturnsElsewhereHalfCopiedLosesNothing) {
  const std::string audio =
      Contents(Ffmpeg({"-i", Song("../long.wav", 1, Style::kPiano, 30), folder_ / "disc.flac"}));
  const auto write = [&](const std::string& folder, double share) {
    folder_.Write("music/" + folder + "/disc.flac", audio.substr(0, audio.size() * share));
    folder_.Write("music/" + folder + "/disc.cue",
                  "FILE disc.flac WAVE\nTRACK 1 AUDIO\nINDEX 01 00:00:00\nTRACK 2 AUDIO\nINDEX 01 "
                  "00:12:00\nTRACK 3 AUDIO\nINDEX 01 00:26:00\n");
  };
  write("a", 1);
  AddAndEdit();
  fs::remove_all(music_ + "/a");
  for (const double share : {0.0, 0.55, 1.0}) {
    write("b", share);
    Rescan({"--prune"});
  }
  EXPECT_EQ(Listed(), (Arguments{"1/1 b/disc.flac", "2/2 b/disc.flac", "3/3 b/disc.flac"}));
}

TEST_F(MissingTest, ALinkToAnUnpluggedDriveCanBePruned) {
  Song("../drive/songs/a.wav", 1);
  fs::create_directory_symlink("drive/songs", folder_ / "link");
  Ask({"add", folder_ / "link"});
  fs::rename(folder_ / "drive", folder_ / "unplugged");
  EXPECT_TRUE(
      Holds(server_.Cli({"add", "--prune", folder_ / "link/"}).err, "1 track gone missing"));
}

TEST(OldServerTest, IsRefusedWhatItWouldMisunderstand) {
  v1::Info server;
  for (const char* version : {"0.3.0", "0.10.0", "1.0.0", AKIN_VERSION}) {
    server.set_version(version);
    EXPECT_EQ(CheckKeepsMissingTracks(server), absl::OkStatus());
  }
  server.set_version("0.2.0");
  EXPECT_TRUE(
      Fails(CheckKeepsMissingTracks(server), absl::StatusCode::kFailedPrecondition, "upgrade"));
}

TEST_F(MissingTest, ANewEncodingTakesOverWhereThereIsOneCandidate) {
  for (const auto& [name, seed] : {std::pair("a/x.mp3", 1),
                                   {"b/x.mp3", 1},
                                   {"c/y.mp3", 2},
                                   {"d/y.mp3", 2},
                                   {"e/stays.mp3", 3},
                                   {"f/z.mp3", 4}}) {
    Encode(name, seed);
    AddAndEdit();
  }
  for (const char* name : {"a", "b", "c", "d", "f"}) fs::remove_all(music_ + "/" + name);
  Encode("b/x.flac", 1);
  Encode("g/either.flac", 2);
  Encode("h/beside.flac", 3);
  Encode("i/other name.opus", 4);
  Rescan({"-j", "1"});
  Rescan({"--prune"});
  EXPECT_EQ(Listed(), (Arguments{"2/2 b/x.flac", "5/5 e/stays.mp3", "6/6 i/other name.opus",
                                 "7/ g/either.flac", "8/ h/beside.flac"}));
  EXPECT_EQ(Missing(), (Arguments{"1/1 a/x.mp3", "3/3 c/y.mp3", "4/4 d/y.mp3"}));

  // Also when the file is named alone, and when the old one went missing long before.
  fs::remove(music_ + "/e/stays.mp3");
  EXPECT_EQ(Listed({"add", Encode("e/stays.ogg", 3)}), (Arguments{"5/5 e/stays.ogg"}));
  EXPECT_EQ(Listed({"add", Encode("late.flac", 1)}), (Arguments{"1/1 late.flac"}));
}

TEST_F(MissingTest, AMovedFileHasABetterClaimThanANewEncoding) {
  Encode("old/song.mp3", 1);
  AddAndEdit();
  fs::rename(music_ + "/old", music_ + "/new");
  Encode("new/song.flac", 1);
  Rescan({"-j", "1"});
  EXPECT_EQ(Listed(), (Arguments{"1/1 new/song.mp3", "2/ new/song.flac"}));
}

TEST_F(MissingTest, AnyNumberOfCopiesKeepTheirIdsUnderARenamedFolder) {
  constexpr int kCopies = 130;
  const std::string song = Contents(Song("../song.wav", 1, Style::kPiano, 1.5));
  // In two scans, so that the order of ids is not that of names.
  for (const int first : {1, 0}) {
    for (int n = first; n < kCopies; n += 2)
      folder_.Write(absl::StrCat("music/old/", n, "/song.wav"), song);
    Rescan();
  }
  const auto ids = [&](const std::string& folder) {
    std::map<std::string, int64_t> by_name;
    for (const v1::Track& track : server_.List())
      by_name[DisplayName(track.uri()).substr(music_.size() + folder.size() + 1)] = track.id();
    return by_name;
  };
  const auto before = ids("old");
  ASSERT_EQ(before.size(), kCopies);
  fs::rename(music_ + "/old", music_ + "/renamed");
  EXPECT_TRUE(Holds(Rescan(), "130 moved"));
  EXPECT_EQ(ids("renamed"), before);

  // To another disk, which changes every time.
  fs::copy(music_ + "/renamed", music_ + "/copied", fs::copy_options::recursive);
  fs::remove_all(music_ + "/renamed");
  Rescan();
  EXPECT_EQ(ids("copied"), before);
}

TEST_F(MissingTest, OnlyTheUserForgetsATrack) {
  for (const int seed : {1, 2, 3, 4})
    Song(absl::StrCat(seed == 3 ? "b/" : "a/", seed, ".wav"), seed);
  AddAndEdit();
  for (const char* name : {"/a/1.wav", "/a/2.wav", "/b"}) fs::remove_all(music_ + name);
  Rescan({"--prune"});
  EXPECT_EQ(Missing(), (Arguments{"1/1 a/1.wav", "2/2 a/2.wav", "4/4 b/3.wav"}));

  const TestServer other(folder_ / "other.db");
  Ask({"backup", folder_ / "backup.db"});
  other.Cli({"restore", folder_ / "backup.db"});
  EXPECT_EQ(other.Cli({"--json", "list", "--missing"}).Lines().size(), 3);
  other.Cli({"remove", "3"});
  EXPECT_TRUE(Holds(other.Cli({"restore", folder_ / "backup.db"}).err, "3 tracks would be lost"));

  EXPECT_EQ(server_.Cli({"remove"}).exit_status, 2);
  EXPECT_TRUE(Holds(server_.Cli({"remove", "--missing", "3"}).err, "not missing"));
  EXPECT_EQ(Listed({"remove", "1"}), (Arguments{"1/1 a/1.wav"}));
  EXPECT_EQ(Listed({"remove", "--missing", music_ + "/a"}), (Arguments{"2/2 a/2.wav"}));
  EXPECT_EQ(Listed({"remove", "--missing"}), (Arguments{"4/4 b/3.wav"}));
  EXPECT_EQ(Listed({"remove", "--missing"}), Arguments());
  Song("a/1.wav", 1);
  Rescan();
  EXPECT_EQ(Listed(), (Arguments{"3/3 a/4.wav", "5/ a/1.wav"}));
}

TEST_F(MissingTest, AMissingTrackDoesNotHoldUpNewModelsAndIsHeardWhenItReturns) {
  Song("drive/a.wav", 1);
  Song("home/b.wav", 2);
  AddAndEdit();
  fs::rename(music_ + "/drive", folder_ / "unmounted");
  Rescan({"--prune"});
  Ask({"reindex", "--models", FrozenPath("models-1")});
  EXPECT_EQ(server_.Cli({"check"}).exit_status, 0);
  fs::rename(folder_ / "unmounted", music_ + "/drive");
  EXPECT_TRUE(Holds(Rescan(), "1 track analysed"));
  EXPECT_EQ(Ask({"similar", "2"})[0]["neighbours"][0]["track"]["album"], "1");
}

}  // namespace
}  // namespace akin
