#include <unistd.h>

#include "tests/support/collection.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

using PlacesTest = CollectionTest;

TEST_F(PlacesTest, WhatSystemsLeaveIsPassedOverAndTheTrashIsGone) {
  const Arguments junk = {"#recycle", ".Trash-1000/files", "$Recycle.Bin", ".stversions",
                          "@eaDir",   ".local/share/Trash"};
  const Arguments albums = {"Trash", "Recycler", "...And More"};
  int seed = 0;
  for (const std::string& album : albums) Song(album + "/a.wav", ++seed);
  for (size_t i = 0; i < junk.size(); ++i) Song(absl::StrCat(i, ".wav"), ++seed);
  Rescan();
  for (size_t i = 0; i < junk.size(); ++i) {
    fs::create_directories(music_ + "/" + junk[i]);
    fs::rename(absl::StrCat(music_, "/", i, ".wav"), music_ + "/" + junk[i] + "/a.wav");
  }
  EXPECT_TRUE(Holds(Rescan({"--prune"}), "0 files uploaded"));
  EXPECT_EQ(server_.List().size(), albums.size());
  EXPECT_TRUE(Holds(server_.Cli({"add", music_ + "/#recycle"}).err, "passed over"));
}

TEST_F(PlacesTest, ExclusionsLastAndTheirTracksReturnWithTheirIds) {
  int seed = 0;
  for (const char* name :
       {"a.wav", "Live [1]/b.wav", "Podcasts/c.wav", "x/SAMPLE 1.wav", "x/Talk/d/e.wav"})
    Song(name, ++seed);
  Rescan({"-j", "1"});
  folder_.Write("music/x/Talk/.nomedia", "");
  Ask({"exclude", music_ + "/Live [1]/", "podcasts"});
  Rescan({"--exclude", "sample*"});
  Song("x/Podcasts/new.wav", 9);
  EXPECT_TRUE(Holds(Rescan({"--prune"}), "4 tracks gone missing"));
  EXPECT_TRUE(Holds(Rescan(), "0 files uploaded"));
  EXPECT_EQ(Fields("id"), "1");
  EXPECT_EQ(server_.Cli({"exclude"}).Lines().size(), 3);
  EXPECT_TRUE(server_.Cli({"--origin", "other", "exclude"}).Lines().empty());

  EXPECT_EQ(server_.Cli({"exclude", "--drop", "never given"}).exit_status, 1);
  Ask({"exclude", "--drop", music_ + "/Live [1]", "sample*"});
  fs::remove(music_ + "/x/Talk/.nomedia");
  EXPECT_TRUE(Holds(Rescan(), "0 files uploaded"));
  EXPECT_EQ(Fields("id"), "1 | 2 | 4 | 5");
}

TEST_F(PlacesTest, NewTimesAloneUploadNothing) {
  Song("a.wav", 1);
  Song("b.wav", 2, Style::kPiano, 6);
  folder_.Write(
      "music/b.cue",
      "FILE b.wav WAVE\nTRACK 1 AUDIO\nINDEX 01 00:00:00\nTRACK 2 AUDIO\nINDEX 01 00:03:00\n");
  Rescan({"-j", "1"});
  fs::last_write_time(music_ + "/a.wav", fs::file_time_type::clock::now() - std::chrono::hours(1));
  EXPECT_TRUE(Holds(Rescan(), "0 files uploaded"));

  // A new drive at the old mount point, after a scan without any.
  fs::rename(music_, folder_ / "old");
  Rescan({"--prune"});
  fs::copy(folder_ / "old", music_);
  EXPECT_TRUE(Holds(Rescan({"--dry-run"}), "0 files to upload"));
  EXPECT_TRUE(Holds(Rescan(), "0 tracks analysed, 2 unchanged, 0 failed, 3 tracks back"));
  EXPECT_EQ(Fields("id"), "1 | 2 | 3");

  Song("a.wav", 3);
  EXPECT_TRUE(Holds(Rescan(), "1 file uploaded"));
}

TEST_F(PlacesTest, OneCommandMovesAPrefix) {
  for (const int seed : {1, 2, 3}) Song(absl::StrCat("é/", seed, ".wav"), seed);
  Ask({"add", "-j", "1", music_, Song("../music2/stays.wav", 4)});
  Ask({"exclude", music_ + "/é/skip*"});
  const std::string drive = folder_ / "drive";
  fs::rename(music_, drive);
  // Another song has been added where one is to go.
  Ask({"add", Song("../drive/é/3.wav", 9)});
  const Outcome moved = server_.Cli({"move", music_, drive});
  EXPECT_TRUE(Holds(moved.err, "2 files moved"));
  EXPECT_TRUE(Holds(moved.err, "1 file stayed"));
  EXPECT_EQ(moved.exit_status, 1);
  EXPECT_EQ(Fields("id", {"list", "--under", drive}), "1 | 2 | 5");
  EXPECT_EQ(Ask({"similar", "1", "--under", drive})[0]["neighbours"].size(), 2);
  Song("../drive/é/skip.wav", 5);
  EXPECT_TRUE(Holds(server_.Cli({"add", drive}).err, "0 files uploaded"));
  EXPECT_EQ(server_.Cli({"check"}).exit_status, 0);

  // Into a folder of its own.
  fs::create_directory(drive + "/all");
  Ask({"move", drive, drive + "/all"});
  EXPECT_EQ(Fields("uri", {"info", "1"}), FileUri(drive + "/all/é/1.wav"));
  EXPECT_TRUE(
      Holds(server_.Cli({"move", "/nowhere", drive}).err, "has added no file under /nowhere"));
}

TEST_F(PlacesTest, AScanThatMeetsAnotherOriginNamesTheCommandWhichJoinsThem) {
  for (const int seed : {1, 2}) Song(absl::StrCat(seed, ".wav"), seed);
  Ask({"--origin", "old", "add", "-j", "1", music_});
  Ask({"tag", "1", "--genre", "Kept"});
  EXPECT_TRUE(Holds(Rescan({"-j", "1", "--quiet"}), "akin move --from-origin 'old'\n"));
  EXPECT_EQ(Fields("genre"), "Kept |  |  | ");
  Ask({"tag", "4", "--genre", "Later"});

  EXPECT_EQ(Ask({"move", "--from-origin", "old"}).at(0)["mergedCount"], "2");
  EXPECT_EQ(Fields("id"), "1 | 2");
  EXPECT_EQ(Fields("genre"), "Kept | Later");
  EXPECT_EQ(Ask({"similar", "1"})[0]["neighbours"].size(), 1);
  EXPECT_TRUE(Holds(Rescan({"--prune"}), "2 unchanged"));
  EXPECT_EQ(server_.Cli({"check"}).exit_status, 0);
}

TEST_F(PlacesTest, ALaptopUsesItsOwnPathsForTheServersMusic) {
  for (const int seed : {1, 2, 3}) Song(absl::StrCat(seed == 3 ? "b/" : "a/", seed, ".wav"), seed);
  Ask({"--origin", "nas", "add", "-j", "1", music_});
  const std::string mounted = folder_ / "mnt/nas";
  fs::create_directory(folder_ / "mnt");
  fs::rename(music_, mounted);
  const auto laptop = [&](Arguments command) {
    command.insert(command.begin(), {"env", "XDG_CONFIG_HOME=" + folder_ / "settings", kClient,
                                     "--server", server_.api().address()});
    return Execute(command);
  };
  EXPECT_EQ(laptop({"mount", mounted, "/wrong"}).exit_status, 1);
  EXPECT_TRUE(Holds(laptop({"mount", mounted, music_}).out, "nas"));

  EXPECT_EQ(laptop({"playlist", mounted + "/a/1.wav", "--any-sound", "--plain", "--under",
                    mounted + "/a"})
                .out,
            mounted + "/a/2.wav\n");
  EXPECT_EQ(
      laptop({"playlist", mounted + "/a", "--any-sound", "--plain", "--under", folder_ / "mnt"})
          .out,
      mounted + "/b/3.wav\n");
  EXPECT_EQ(laptop({"similar", "1", "--range", "0-2"}).exit_status, 0);
  EXPECT_TRUE(Holds(laptop({"tag", mounted + "/a", "--genre", "Mine"}).err, "2 tracks tagged"));
  EXPECT_TRUE(Holds(laptop({"add", folder_ / "mnt", "--prune"}).err, "is mounted from \"nas\""));
  EXPECT_EQ(Fields("origin"), "nas | nas | nas");

  laptop({"mount", "--drop", mounted});
  EXPECT_TRUE(Holds(laptop({"info", "1"}).out, music_));
}

TEST_F(PlacesTest, AFileThatCannotBeReadFailsOneRun) {
  const std::string song = Song("a.wav", 1);
  fs::permissions(song, fs::perms::none);
  Arguments add = {kClient, "--server", server_.api().address(), "add", music_};
  if (geteuid() == 0)
    add.insert(add.begin(), {"setpriv", "--bounding-set=-dac_override,-dac_read_search"});
  EXPECT_EQ(Execute(add).exit_status, 1);
  EXPECT_EQ(Execute(add).exit_status, 0);
  EXPECT_TRUE(Holds(Fields("failure", {"failures"}), "Permission denied"));
  fs::permissions(song, fs::perms::owner_read);
  EXPECT_TRUE(Holds(Execute(add).err, "1 new"));
}

TEST_F(PlacesTest, AQuietScanTellsOnlyOfFailuresAndJsonEndsWithASummary) {
  Song("a.wav", 1);
  EXPECT_EQ(Rescan({"--quiet", "--prune"}), "");
  Song("b.wav", 2);
  const std::string bad = folder_.Write("music/c.mp3", "");
  const Outcome outcome = server_.Cli({"--json", "add", music_, "-q"});
  EXPECT_EQ(outcome.err, "akin: " + bad + ": the file is empty\n");
  const Json summary = Json::parse(outcome.out)["summary"];
  EXPECT_EQ(summary["added"], 1);
  EXPECT_EQ(summary["unchanged"], 1);
  EXPECT_EQ(summary["failed"], 1);
}

}  // namespace
}  // namespace akin
