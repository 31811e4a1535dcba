#include "absl/strings/str_replace.h"
#include "tests/support/collection.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

constexpr char kSheet[] =
    "PERFORMER \"Лунный сад\"\nFILE \"Диск.wav\" WAVE\nTRACK 01 AUDIO\nTITLE \"Opening\"\nINDEX 01 "
    "00:00:00\n"
    "TRACK 02 AUDIO\nTITLE \"Low Tide\"\nINDEX 00 00:02:00\nINDEX 01 00:03:00\n";

class SheetsTest : public CollectionTest {
 protected:
  std::string Encode(const std::string& name, double seconds, const Arguments& tags = {}) {
    fs::create_directories(music_);
    Arguments command = {"-i",          Song("../source.wav", ++seed_, Style::kPiano, seconds),
                         "-ar",         "44100",
                         "-sample_fmt", name.ends_with(".wv") ? "s16p" : "s16"};
    for (const std::string& tag : tags) command.insert(command.end(), {"-metadata", tag});
    command.push_back(music_ + "/" + name);
    return Ffmpeg(command);
  }

  void WriteSheet(const std::string& name, const std::string& encoding,
                  const std::string& text = kSheet) const {
    folder_.Write(
        "music/" + name,
        Execute({"iconv", "-f", "UTF-8", "-t", encoding, folder_.Write("text", text)}).out);
  }

  int seed_ = 0;
};

TEST_F(SheetsTest, AnyFormOfUnicodeWithAMarkIsRead) {
  Encode("Диск.flac", 6);
  for (const char* form : {"UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-8"}) {
    WriteSheet("rip.cue", form,
               absl::StrCat("\uFEFF", absl::StrReplaceAll(kSheet, {{"Opening", form}})));
    Rescan();
    EXPECT_EQ(Fields("title"), absl::StrCat(form, " | Low Tide"));
    EXPECT_EQ(Fields("artist"), "Лунный сад | Лунный сад");
  }
}

TEST_F(SheetsTest, AnotherEncodingStillCutsAndItsNameIsRemembered) {
  Encode("Диск.flac", 6, {"artist=Own"});
  WriteSheet("a.cue", "CP1251");
  const Outcome first = server_.Cli({"add", music_});
  EXPECT_EQ(first.exit_status, 0);
  EXPECT_TRUE(Holds(
      first.err,
      "a.cue: its text is not UTF-8, and is left out; name its encoding with --cue-encoding"));
  EXPECT_EQ(Fields("artist"), "Own | Own");
  EXPECT_EQ(Fields("title"), "Opening | Low Tide");

  WriteSheet("b.cue", "UTF-8", absl::StrReplaceAll(kSheet, {{"Лунный", "Ясный"}}));
  Rescan();
  EXPECT_EQ(Fields("artist"), "Ясный сад | Ясный сад");
  fs::remove(music_ + "/b.cue");
  EXPECT_EQ(server_.Cli({"add", music_, "--cue-encoding", "klingon"}).exit_status, 2);
  Rescan({"--cue-encoding", "windows-1251"});
  EXPECT_TRUE(Holds(Rescan(), "0 files uploaded"));
  EXPECT_EQ(Fields("artist"), "Лунный сад | Лунный сад");
  EXPECT_EQ(Fields("id"), "1 | 2");
}

TEST_F(SheetsTest, AFaultySheetFailsOneRunAndKeepsNoAudioOut) {
  Encode("Диск.flac", 6, {"title=Whole"});
  WriteSheet("a.cue", "UTF-8", absl::StrReplaceAll(kSheet, {{"00:03:00", "three"}}));
  const Outcome first = server_.Cli({"add", music_});
  EXPECT_EQ(first.exit_status, 1);
  EXPECT_TRUE(Holds(first.err, "a.cue: line 9"));
  EXPECT_EQ(Fields("title"), "Whole");
  const Outcome second = server_.Cli({"add", music_});
  EXPECT_EQ(second.exit_status, 0);
  EXPECT_TRUE(Holds(second.err, "a.cue: line 9"));
}

TEST_F(SheetsTest, ALeftoverSheetCutsNoFileOfTheSplitAlbum) {
  const std::string sheet = absl::StrReplaceAll(kSheet, {{"Диск", "Low Tide"}});
  // The title track has room for every cut, and no tags.
  Encode("01 Opening.flac", 3);
  Encode("Low Tide.flac", 6);
  WriteSheet("Low Tide.cue", "UTF-8", sheet);
  // A splitter has copied the album's tags into a part.
  Encode("part.flac", 6, {"CUESHEET=" + sheet, "title=Low Tide", "track=2"});
  // The sheet is of a longer edition.
  Encode("short.flac", 2);
  WriteSheet("short.cue", "UTF-8");
  const std::string told = Rescan();
  EXPECT_EQ(Fields("cutNumber"), "0 | 0 | 0 | 0");
  EXPECT_TRUE(Holds(
      told, "part.flac: the cue sheet in it is not used: this file is only one of its tracks"));
  EXPECT_TRUE(Holds(
      told, "short.flac: the cue sheet beside it is not used: its last track starts at 0:03"));

  // With the title track under another name, the file is the album after all.
  Encode("02 Low Tide.flac", 3);
  Rescan();
  EXPECT_EQ(Fields("cutNumber", {"info", music_ + "/Low Tide.flac"}), "1 | 2");
}

TEST_F(SheetsTest, TheServerCutsByEmbeddedSheets) {
  for (const char* name : {"a.flac", "b.wv"}) Encode(name, 6, {absl::StrCat("CUESHEET=", kSheet)});
  const std::string blocked = Encode("c.flac", 6);
  EXPECT_EQ(
      Execute({"metaflac", "--import-cuesheet-from=" + folder_.Write("block.cue", kSheet), blocked})
          .exit_status,
      0);
  Rescan({"-j", "1"});
  EXPECT_EQ(Fields("title"), "Opening | Low Tide | Opening | Low Tide |  | ");
  EXPECT_EQ(Fields("startSeconds"), "0 | 3 | 0 | 3 | 0 | 3");
  EXPECT_EQ(Fields("trackNumber"), "1 | 2 | 1 | 2 | 1 | 2");
  // A program that knows nothing of sheets gets one track for its URI.
  EXPECT_EQ(server_.Add(blocked).duration_seconds(), 6);
}

TEST_F(SheetsTest, ASheetOfOneFileATrackFillsInTheirTags) {
  Encode("Диск.flac", 3);
  Encode("two.flac", 3, {"title=Own"});
  WriteSheet("a.cue", "UTF-8",
             absl::StrReplaceAll(kSheet, {{"TRACK 02", "FILE two.wav WAVE\nTRACK 02"}}));
  Rescan({"-j", "1"});
  EXPECT_EQ(Fields("title"), "Own | Opening");
  EXPECT_EQ(Fields("artist"), "Лунный сад | Лунный сад");
  EXPECT_EQ(Fields("cutNumber"), "0 | 0");
}

}  // namespace
}  // namespace akin
