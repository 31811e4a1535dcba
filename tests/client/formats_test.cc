#include <span>

#include "client/players/playlist_file.h"
#include "common/uri.h"
#include "tests/support/expect.h"

namespace akin {
namespace {

std::string Entry(const std::string& path, const PlaylistStyle& options = {}) {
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
  const PlaylistStyle mapped{
      "", {{"/mus", "/wrong"}, {"/music", "/sdcard/"}, {"/web", "https://example.com/m"}}};
  EXPECT_EQ(Entry("/music/a.wav", mapped), "/sdcard/a.wav\n");
  EXPECT_EQ(Entry("/web/a b.wav", mapped), "https://example.com/m/a%20b.wav\n");
}

TEST(M3uTest, ThePlaylistsOwnFolderIsMappedBeforePathsAreMadeRelative) {
  EXPECT_EQ(Entry("/music/a/b.wav", {"/music/lists", {{"/music", "/sdcard"}}}), "../a/b.wav\n");
  EXPECT_EQ(Entry("/music/a/b.wav", {"/phone/lists", {{"/music", "/phone/songs"}}}),
            "../songs/a/b.wav\n");
  EXPECT_EQ(Entry("/music/a/b.wav", {"/music", {{"/music", "C:/Music"}}}), "a/b.wav\n");
  EXPECT_EQ(Entry("/music/b.wav", {"/music", {{"/music", "https://example.com"}}}),
            "https://example.com/b.wav\n");
}

TEST(M3uTest, IsReadAsPlayersSaveIt) {
  const TempFolder folder;
  const std::string song = folder.Write("a b/é.mp3", "");
  const std::string list =
      folder.Write("lists/x.m3u8", "\xEF\xBB\xBF#EXTM3U\r\n#EXTINF:1,x\r\n" + song +
                                       "\r\n\r\n..\\a b\\é.mp3\r\n../a%20b/é.mp3\r\n"
                                       "#EXTVLCOPT:start-time=3.5\r\n" +
                                       FileUri(song) + "\r\ngone.mp3");
  const std::vector<M3uEntry> entries = Must(ReadM3u(list));
  ASSERT_EQ(entries.size(), 5);
  for (const M3uEntry& entry : std::span(entries).first(4))
    EXPECT_EQ(entry.file, song) << entry.line;
  EXPECT_EQ(entries[3].start_seconds, 3.5);
  EXPECT_EQ(entries[4].file, "");
  EXPECT_EQ(entries[4].start_seconds, std::nullopt);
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
