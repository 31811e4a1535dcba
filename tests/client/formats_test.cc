#include "client/collection/cue_sheet.h"
#include "client/players/m3u.h"
#include "common/uri.h"
#include "tests/support/expect.h"

namespace akin {
namespace {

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
    const std::vector<v1::Cut>& cuts = sheet.files[0].cuts;
    ASSERT_EQ(cuts.size(), 2);
    EXPECT_EQ(
        cuts[0].ShortDebugString(),
        R"(number: 1 range { end_seconds: 6062.2 } tags { title: "So \"What\"" artist: "Band" )"
        R"(album: "Blue" genre: "Jazz" year: 1959 })");
    EXPECT_EQ(cuts[1].ShortDebugString(),
              R"(number: 2 range { start_seconds: 6062.2 } tags { artist: "Guest" album: "Blue" )"
              R"(genre: "Jazz" year: 1959 })");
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
  EXPECT_TRUE(IsRefused(fault(std::string(1, '\0')), "save it as UTF-8"));
}

std::string Entry(const std::string& path, const M3uOptions& options = {}) {
  v1::TrackList list;
  list.add_tracks()->set_uri(FileUri(path));
  list.mutable_tracks(0)->set_title("t");
  return ToM3u(list, options)
      .substr(options.plain ? 0 : std::string("#EXTM3U\n#EXTINF:0,t\n").size());
}

TEST(M3uTest, PathsAreAbsoluteRelativeOrMapped) {
  EXPECT_EQ(Entry("/music/a b/100%.wav"), "/music/a b/100%.wav\n");
  EXPECT_EQ(Entry("/music/a/b.wav", {"/music/lists", {}}), "../a/b.wav\n");
  EXPECT_EQ(Entry("/music/#1.wav", {"/music", {}}), "file:///music/%231.wav\n");
  EXPECT_EQ(Entry("/music/#1.wav", {"/music", {}, /*plain=*/true}), "./#1.wav\n");
  EXPECT_EQ(Entry("/music/ a.wav", {"", {{"/music", ""}}}), "./ a.wav\n");
  EXPECT_EQ(Entry("/music/#1.wav", {"", {{"/music", "C:/Music"}}}), "C:/Music/#1.wav\n");
  EXPECT_EQ(Entry("/music/http:x.wav", {"/music", {}}), "./http:x.wav\n");
  const M3uOptions mapped{
      "", {{"/mus", "/wrong"}, {"/music", "/sdcard/"}, {"/web", "https://example.com/m"}}};
  EXPECT_EQ(Entry("/music/a.wav", mapped), "/sdcard/a.wav\n");
  EXPECT_EQ(Entry("/web/a b.wav", mapped), "https://example.com/m/a%20b.wav\n");
}

TEST(M3uTest, AListOfOneFormatHasNoTagsButTitlesAndCuts) {
  v1::TrackList list;
  list.add_tracks()->set_uri("file:///a.flac");
  list.mutable_tracks(0)->set_duration_seconds(2);
  EXPECT_EQ(ToM3u(list, {}), "#EXTM3U\n#EXTINF:2,a\n/a.flac\n");
  list.mutable_tracks(0)->set_cut_number(1);
  EXPECT_TRUE(Holds(ToM3u(list, {}), "#EXTVLCOPT:stop-time=2.000\n"));
  EXPECT_EQ(ToM3u(list, {"", {}, /*plain=*/true}), "/a.flac\n");
}

TEST(M3uTest, NoNameOrTagAddsALine) {
  v1::TrackList list;
  v1::Track& track = *list.add_tracks();
  track.set_uri(FileUri("/a\nb\xFF.wav"));
  track.set_title("x\r\n/etc/passwd\n#EXT-X-ENDLIST");
  EXPECT_EQ(ToM3u(list, {}),
            "#EXTM3U\n#EXTINF:0,x��/etc/passwd�# EXT-X-ENDLIST\nfile:///a%0Ab%FF.wav\n");
}

}  // namespace
}  // namespace akin
