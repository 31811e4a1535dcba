#include "common/cue_sheet.h"
#include "tests/support/expect.h"

namespace akin {
namespace {

std::string Spelt(const Cut& cut) {
  std::string text =
      absl::StrCat(cut.number, " ", cut.range.start_seconds, "-", cut.range.end_seconds);
  for (const Attribute& attribute : kAttributes) {
    if (const auto& tag = cut.tags[attribute])
      absl::StrAppend(&text, " ", attribute.name, "=", tag->ToString());
  }
  return text;
}

TEST(CueSheetTest, SheetsAsProgramsAndPeopleWriteThemMeanTheSame) {
  for (const char* text : {
           "REM GENRE Jazz\nREM DATE 1959\nPERFORMER \"Band\"\nTITLE \"Blue\"\n"
           "FILE \"the album.wav\" WAVE\n  TRACK 01 AUDIO\n    TITLE \"So \"What\"\"\n"
           "    INDEX 01 00:00:00\n  TRACK 02 AUDIO\n    PERFORMER \"Guest\"\n"
           "    INDEX 00 100:58:00\n    INDEX 01 101:02:15\n",
           "\xEF\xBB\xBFMy rip\r\n\r\nrem genre \"Jazz\"\r\nRem Date 1959-08-17\r\nperformer Band "
           "\r\n"
           "title\tBlue\r\nfile the album.wav wave\r\ntrack 1 audio\r\ntitle So \"What\"\r\n"
           "REM TITLE old\r\nREM TRACK gain\r\nindex 1 0:0:0\r\n\r\ntrack 2 audio\r\nindex 01 "
           "101:02:15\r\nperformer "
           "Guest\r\n"
           "track 3 MODE1/2352\r\nindex 01 120:00:00",
       }) {
    SCOPED_TRACE(text);
    const CueSheet sheet = ParseCueSheet(text);
    Must(sheet.fault);
    ASSERT_EQ(sheet.files.size(), 1);
    EXPECT_EQ(sheet.files[0].name, "the album.wav");
    const std::vector<Cut>& cuts = sheet.files[0].cuts;
    ASSERT_EQ(cuts.size(), 2);
    EXPECT_EQ(
        Spelt(cuts[0]),
        R"(1 0-6062.2 title=So "What" artist=Band album=Blue year=1959 genre=Jazz album_artist=Band track_number=1)");
    EXPECT_EQ(Spelt(cuts[1]),
              "2 6062.2-inf artist=Guest album=Blue year=1959 genre=Jazz album_artist=Band "
              "track_number=2");
  }
}

TEST(CueSheetTest, ATrackBelongsToTheFileOfItsStart) {
  const CueSheet sheet = ParseCueSheet(
      "FILE a.wav WAVE\nTRACK 1 AUDIO\nINDEX 01 00:00:00\nTRACK 2 AUDIO\nINDEX 00 03:00:00\n"
      "FILE b.wav WAVE\nINDEX 01 00:00:00\n");
  Must(sheet.fault);
  EXPECT_EQ(sheet.files.at(0).cuts.size(), 1);
  EXPECT_EQ(sheet.files.at(1).cuts.size(), 1);
}

TEST(CueSheetTest, AHiddenFirstTrackAndRoundedFramesAreNoFaults) {
  const CueSheet sheet = ParseCueSheet(
      "FILE a.wav WAVE\nTRACK 00 AUDIO\nINDEX 01 00:00:00\nTRACK 01 AUDIO\nINDEX 01 00:02:75\n");
  Must(sheet.fault);
  EXPECT_EQ(Spelt(sheet.files.at(0).cuts.at(1)), "2 3-inf track_number=1");
}

TEST(CueSheetTest, FaultsNameTheLine) {
  const auto fault = [](const std::string& rest) {
    return ParseCueSheet("FILE a.wav WAVE\nTRACK 1 AUDIO\nINDEX 01 01:00:00\n" + rest).fault;
  };
  EXPECT_TRUE(IsRefused(fault("TRACK 2 AUDIO\nINDEX 01 2:30\n"), "line 5: \"2:30\" is not"));
  EXPECT_TRUE(IsRefused(fault("TRACK 2 AUDIO\nTITLE x\n"), "line 4: this track has no INDEX 01"));
  EXPECT_TRUE(IsRefused(fault("TRACK 2 AUDIO\nINDEX 01 00:30:00\n"),
                        "line 4: this track does not start after"));
  EXPECT_TRUE(
      IsRefused(fault("TRACK 1 AUDIO\nINDEX 01 02:00:00\n"), "line 4: tracks must be numbered"));
  EXPECT_TRUE(IsRefused(fault(std::string("\0x", 2)), "save it as UTF-8"));
}

}  // namespace
}  // namespace akin
