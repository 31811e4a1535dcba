#include <atomic>

#include "common/audio_files.h"
#include "common/parallel.h"
#include "common/table.h"
#include "common/text.h"
#include "common/uri.h"
#include "tests/support/expect.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

TEST(TextTest, SpellingsOfAnArtistAreOne) {
  for (const char* name : {"The Beatles", "beatles", "  BEATLES\xC2\xA0", "Beatles, The"}) {
    EXPECT_EQ(FoldArtist(name), "beatles");
  }
  EXPECT_EQ(FoldArtist("Bjo\xCC\x88rk"), FoldArtist("BJÖRK"));
  EXPECT_EQ(FoldArtist("The The"), "the");
  EXPECT_EQ(FoldArtist("Therapy?"), "therapy?");
}

TEST(TextTest, ASearchIgnoresAccents) { EXPECT_EQ(FoldForSearch("Sigur  RÓS"), "sigur ros"); }

TEST(TextTest, NothingSteersTheTerminal) {
  EXPECT_EQ(Printable("a\x1B[2J\n\xC2\x9B\xFF"), "a�[2J���");
}

TEST(TextTest, CutsBetweenCharacters) { EXPECT_EQ(CleanText(" aé ", 2), "a"); }

TEST(TextTest, TablesAlignWideCharacters) {
  Table table({"name", ">n"});
  table.AddRow({"東京都", "10"});
  EXPECT_EQ(table.ToString(), "name     n\n東京都  10\n");
}

TEST(UriTest, EveryByteOfANameSurvives) {
  std::string name = "/";
  for (int byte = 1; byte < 256; ++byte) name += static_cast<char>(byte);
  EXPECT_EQ(PathOfUri(FileUri(name))->native(), name);
  EXPECT_EQ(FileUri("/a b/100%#.mp3"), "file:///a%20b/100%25%23.mp3");
  EXPECT_FALSE(PathOfUri("https://example.com/a.mp3"));
}

TEST(WalkTest, FindsEachAudioFileOnceWhateverTheLinks) {
  const TempFolder folder;
  const std::vector<fs::path> expected = {folder.Write("music/A.MP3", ""),
                                          folder.Write("music/sub/b.flac", ""),
                                          folder.Write("elsewhere/c.ogg", "")};
  for (const char* other : {"cover.jpg", "._A.MP3", "list.m3u", "rip.log"}) {
    folder.Write(std::string("music/") + other, "");
  }
  fs::create_symlink(folder / "music", folder / "music/sub/loop");
  fs::create_symlink("self", folder / "music/self");
  fs::create_symlink("gone.mp3", folder / "music/dangling.mp3");
  fs::create_symlink("A.MP3", folder / "music/alias.mp3");
  fs::create_symlink("../elsewhere", folder / "music/linked");
  const auto unexpected = [](const fs::path& path, const absl::Status&) { ADD_FAILURE() << path; };
  EXPECT_EQ(Must(FindAudioFiles({folder / "music", folder / "music/sub"}, unexpected)), expected);
}

TEST(ThreadPoolTest, RunsEveryTaskOnce) {
  ThreadPool pool(3);
  for (const size_t count : {0, 1, 2, 1000}) {
    std::vector<std::atomic<int>> runs(count);
    pool.ForEach(count, [&](size_t i) { ++runs[i]; });
    pool.ForEachPart(count, [&](size_t /*part*/, size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) ++runs[i];
    });
    for (const std::atomic<int>& run : runs) EXPECT_EQ(run, 2);
  }
}

}  // namespace
}  // namespace akin
