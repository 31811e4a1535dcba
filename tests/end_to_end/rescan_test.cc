#include <csignal>
#include <fstream>

#include "tests/support/collection.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

using RescanTest = CollectionTest;

TEST_F(RescanTest, OnlyWhatChangedIsUploadedAndOnlyNewAudioAnalysed) {
  const std::string song =
      Ffmpeg({"-i", Song("replaced.wav", 1), "-metadata", "title=Old", music_ + "/a.mp3"});
  Song("same.wav", 2);
  for (const char* other : {"lost+found/a.mp3", "cover.jpg", "rip.log", "all.m3u", "._a.mp3"})
    folder_.Write(std::string("music/") + other, "x");
  EXPECT_EQ(
      Rescan(),
      "3 files uploaded (3 new, 0 changed, 0 moved), 3 tracks analysed, 0 unchanged, 0 failed\n");
  EXPECT_TRUE(Holds(Rescan(), "0 files uploaded"));
  const Json id = TrackOf(song)["id"];
  Ask({"tag", song, "--genre", "Mine"});

  // A tagger that keeps the size and puts the time back.
  const auto time = fs::last_write_time(song);
  std::string bytes = Contents(song);
  folder_.Write("music/a.mp3", bytes.replace(bytes.find("Old"), 3, "New"));
  fs::last_write_time(song, time);
  EXPECT_TRUE(Holds(Rescan(), "1 file uploaded (0 new, 1 changed, 0 moved), 0 tracks analysed"));
  const Json retagged = TrackOf(song);
  EXPECT_EQ(retagged["id"], id);
  EXPECT_EQ(retagged["title"], "New");
  EXPECT_EQ(retagged["genre"], "Mine");

  const auto nearest = [&] {
    return Ask(
        {"similar", Song("../seed.wav", 9, Style::kDrums)})[0]["neighbours"][0]["similarity"];
  };
  EXPECT_LT(nearest(), 0.9);
  Song("replaced.wav", 9, Style::kDrums);
  EXPECT_TRUE(Holds(Rescan(), "1 changed, 0 moved), 1 track analysed"));
  EXPECT_EQ(nearest(), 1);

  Ask({"tag", song, "--reset"});
  EXPECT_EQ(TrackOf(song)["genre"], "");
}

TEST_F(RescanTest, AMovedFileKeepsItsIdAndEditsAndACopyDoesNotTakeThem) {
  const std::string old_name = Ffmpeg({"-i", Song("other.wav", 1), music_ + "/old.flac"});
  Rescan();
  const Json id = TrackOf(old_name)["id"];
  Ask({"tag", old_name, "--artist", "Edited"});
  fs::copy_file(old_name, music_ + "/copy.flac");
  EXPECT_TRUE(Holds(Rescan(), "(1 new, 0 changed, 0 moved), 0 tracks analysed"));

  const std::string new_name =
      Ffmpeg({"-i", old_name, "-c", "copy", "-metadata", "album=Sorted", music_ + "/new.flac"});
  fs::remove(old_name);
  EXPECT_TRUE(Holds(Rescan({"--prune"}),
                    "1 moved), 0 tracks analysed, 2 unchanged, 0 failed, 0 tracks gone missing"));
  const Json moved = TrackOf(new_name);
  EXPECT_EQ(moved["id"], id);
  EXPECT_EQ(moved["artist"], "Edited");
  EXPECT_EQ(moved["album"], "Sorted");
}

TEST_F(RescanTest, IdsFollowTheAudioWhenFilesTakeEachOthersNames) {
  const auto name = [&](int number) { return absl::StrCat(music_, "/", number, ".wav"); };
  std::vector<Json> ids;
  for (int n = 0; n < 5; ++n)
    ids.push_back(Ask({"add", Song(absl::StrCat(n, ".wav"), n)}).at(0)["id"]);
  // 3 and 4 swap; 0, 1 and 2 move along, and a new song takes the first name.
  for (const auto& [from, to] : {std::pair(3, 9), {4, 3}, {9, 4}, {2, 5}, {1, 2}, {0, 1}})
    fs::rename(name(from), name(to));
  Song("0.wav", 50);
  EXPECT_TRUE(Holds(Rescan(), "5 moved), 1 track analysed"));
  for (const auto& [now, before] : {std::pair(1, 0), {2, 1}, {5, 2}, {4, 3}, {3, 4}})
    EXPECT_EQ(TrackOf(name(now))["id"], ids[before]);
  EXPECT_EQ(server_.List().size(), 6);
  EXPECT_TRUE(Holds(Rescan(), "0 files uploaded"));

  fs::rename(music_, folder_ / "elsewhere");
  fs::create_symlink("elsewhere", music_);
  EXPECT_TRUE(Holds(Rescan(), "(0 new, 0 changed, 6 moved)"));
}

TEST_F(RescanTest, ANumberThatIsAlsoAFolderAndAnOutputThatIsASongAreRefused) {
  const std::string song = Song("1/a.wav", 1);
  Rescan();
  fs::current_path(music_);
  EXPECT_TRUE(Holds(server_.Cli({"remove", "1"}).err, "write ./1 for the file or folder, or id:1"));
  EXPECT_EQ(server_.Cli({"playlist", "-o", song, "id:1"}).exit_status, 2);
  Ask({"remove", "id:1"});
  fs::current_path("/");
  EXPECT_TRUE(server_.List().empty());
}

TEST_F(RescanTest, AnInterruptedScanGoesOn) {
  for (int seed = 0; seed < 12; ++seed) Song(absl::StrCat(seed, ".wav"), seed);
  Process first({"akin", "--server", server_.api().address(), "add", music_, "-j", "1"});
  while (server_.List().size() < 3) usleep(1000);
  first.Stop(SIGKILL);
  EXPECT_FALSE(Holds(Rescan(), " 0 unchanged"));
  EXPECT_EQ(server_.List().size(), 12);
}

TEST_F(RescanTest, PruningStaysInTheNamedFolderAndOrigin) {
  Song("stays.wav", 1);
  const std::string gone = Song("album/gone.wav", 2);
  const std::string outside = Song("../music2/a.wav", 4);
  Ask({"add", music_, outside});
  Ask({"--origin", "laptop", "add", gone});
  fs::remove_all(music_ + "/album");
  fs::remove(outside);

  EXPECT_TRUE(Holds(Rescan({"--prune", "--dry-run"}), "would go missing: " + gone));
  Rescan();
  EXPECT_EQ(server_.List().size(), 4);
  EXPECT_TRUE(Holds(Rescan({"--prune"}), "missing: " + gone));
  EXPECT_EQ(server_.List().size(), 3);

  fs::remove_all(music_);
  EXPECT_EQ(server_.Cli({"add", music_, "--prune"}).exit_status, 1);
  EXPECT_EQ(server_.List().size(), 2);
  EXPECT_EQ(Ask({"remove", music_}).size(), 2);
  EXPECT_EQ(server_.List().size(), 2);
}

TEST_F(RescanTest, ARefusalFailsOneRunAndIsNotRetriedUntilTheFileChanges) {
  Song("a.wav", 1);
  Rescan();
  folder_.Write("music/a.wav", Wav({Silence(3)}));
  const Outcome first = server_.Cli({"add", music_});
  EXPECT_EQ(first.exit_status, 1);
  EXPECT_TRUE(Holds(first.err, "a.wav: the audio is silent"));
  EXPECT_TRUE(server_.List().empty());
  const Outcome again = server_.Cli({"add", music_});
  EXPECT_EQ(again.exit_status, 0);
  EXPECT_TRUE(
      Holds(again.err,
            "1 file refused earlier and unchanged since: see `akin failures`\n0 files uploaded"));
  EXPECT_EQ(Ask({"failures"}).at(0)["failure"], "the audio is silent");
  EXPECT_EQ(server_.Cli({"add", music_, "--retry"}).exit_status, 1);
  Song("a.wav", 2);
  EXPECT_TRUE(Holds(Rescan(), "0 failed"));
  EXPECT_EQ(server_.List().at(0).id(), 1);
  EXPECT_TRUE(Ask({"failures"}).empty());
  folder_.Write("music/b.mp3", "text");
  Rescan();
  Ask({"remove", music_ + "/b.mp3"});
  EXPECT_TRUE(Ask({"failures"}).empty());
}

TEST_F(RescanTest, ACueSheetMakesAnAlbumIntoItsTracks) {
  const std::string whole = folder_.Write(
      "whole.wav",
      Wav({Joined({Music(Style::kPiano, 1, 4), Silence(2), Music(Style::kDrums, 1, 5)})}));
  Song("drums.wav", 1, Style::kDrums, 5);
  const std::string album =
      Ffmpeg({"-i", whole, "-metadata", "genre=Live", music_ + "/Album.flac"});
  const auto write_sheet = [&](const std::string& title, const std::string& start) {
    folder_.Write(
        "music/rip.CUE",
        "PERFORMER Band\nFILE \"C:\\rips\\album.wav\" WAVE\nTRACK 01 AUDIO\nTITLE " + title +
            "\nINDEX 01 00:00:00\nTRACK 02 AUDIO\nINDEX 01 00:04:00\nTRACK 03 AUDIO\nINDEX 01 " +
            start + "\n");
  };
  write_sheet("Keys", "00:06:00");
  EXPECT_TRUE(Holds(Rescan(), "left out track 2: the audio is silent"));
  const std::vector<Json> tracks = Ask({"info", album});
  ASSERT_EQ(tracks.size(), 2);
  EXPECT_EQ(tracks[0]["title"], "Keys");
  EXPECT_EQ(tracks[1]["artist"], "Band");
  EXPECT_EQ(tracks[1]["genre"], "Live");
  EXPECT_EQ(tracks[1]["startSeconds"], 6);
  EXPECT_NEAR(tracks[1]["durationSeconds"], 5, 0.01);
  const Json twin = Ask({"similar", music_ + "/drums.wav"})[0]["neighbours"][0];
  EXPECT_EQ(twin["track"]["id"], tracks[1]["id"]);
  EXPECT_GT(twin["similarity"], 0.99);
  EXPECT_EQ(Ask({"similar", tracks[1]["id"], "--range", "1-4"})[0]["neighbours"][0]["track"]["uri"],
            FileUri(music_ + "/drums.wav"));

  EXPECT_TRUE(Holds(server_.Cli({"add", album, music_ + "/rip.CUE"}).err, "0 files uploaded"));
  write_sheet("Piano", "00:06:00");
  EXPECT_TRUE(Holds(Rescan(), "1 changed, 0 moved), 0 tracks analysed"));
  write_sheet("Piano", "six");
  EXPECT_TRUE(Holds(Rescan(), "rip.CUE: line 9"));
  EXPECT_EQ(TrackOf(album)["cutNumber"], 0);
  write_sheet("Piano", "00:06:00");
  Rescan();
  EXPECT_EQ(TrackOf(album)["id"], tracks[0]["id"]);
  EXPECT_EQ(TrackOf(album)["title"], "Piano");

  // Moved without its sheet.
  Ask({"tag", album, "--album", "Mine"});
  fs::create_directory(music_ + "/moved");
  fs::rename(album, music_ + "/moved/Album.flac");
  EXPECT_TRUE(Holds(Rescan(), "1 moved"));
  EXPECT_EQ(TrackOf(music_ + "/moved/Album.flac")["album"], "Mine");
}

TEST_F(RescanTest, AnyFileNameAndTagSurvivesAndStaysText) {
  const std::vector<std::string> names = {"it's \"q\".wav", "100%20#1.WAV", "-k.wav",
                                          "two\nlines.wav", "caf\xE9.wav"};
  for (size_t i = 0; i < names.size(); ++i) Song(names[i], static_cast<int>(i));
  EXPECT_TRUE(Holds(Rescan(), "5 new"));
  EXPECT_TRUE(Holds(Rescan({"--prune"}), "5 unchanged, 0 failed, 0 tracks gone missing"));
  for (const std::string& name : names) {
    EXPECT_EQ(Ask({"similar", music_ + "/" + name})[0]["neighbours"].size(), 4) << name;
  }
  EXPECT_EQ(Ask({"list", "IT’S", "\"q"}).size(), 1);
  Ask({"tag", "1", "--title", "=cmd|\"x\"\x1B[2J\nnext", "--artist", "@home"});
  for (const Arguments& command : std::vector<Arguments>{
           {"list"}, {"info", "1"}, {"similar", "2"}, {"playlist", "2"}, {"export"}}) {
    const std::string out = server_.Cli(command).out;
    EXPECT_TRUE(Holds(out, "�[2J�next")) << command[0];
  }
  EXPECT_TRUE(Holds(server_.Cli({"export"}).out, R"(,"'=cmd|""x""�[2J�next","'@home",)"));
}

TEST_F(RescanTest, AThreeHourMixIsAddedInBoundedMemory) {
  const std::string part =
      Contents(Ffmpeg({"-i", Song("part.wav", 1, Style::kDrums, 60), "-ar", "44100", "-b:a", "128k",
                       "-id3v2_version", "0", "-write_xing", "0", folder_ / "part.mp3"}));
  std::ofstream mix(folder_ / "mix.mp3", std::ios::binary);
  for (int minute = 0; minute < 180; ++minute) mix << part << std::flush;
  const auto peak_bytes = [&] { return 1024 * server_.process().Status("VmHWM"); };
  const int64_t before = peak_bytes();
  EXPECT_NEAR(Ask({"add", folder_ / "mix.mp3"}).at(0)["durationSeconds"], 3 * 3600, 10);
  std::cout << "peak memory grew by " << (peak_bytes() - before) / 1'000'000 << " MB\n";
  EXPECT_GT(peak_bytes(), before);
#ifndef AKIN_SANITIZED  // Sanitizers hold on to freed memory.
  EXPECT_LT(peak_bytes() - before, 200'000'000);
#endif
}

}  // namespace
}  // namespace akin
