#include "client/players/m3u.h"
#include "common/uri.h"
#include "tests/support/expect.h"

namespace akin {
namespace {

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
