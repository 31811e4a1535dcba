#include "common/labels.h"

#include "common/text.h"
#include "tests/support/expect.h"

namespace akin {
namespace {

class LabelsTest : public testing::Test {
 protected:
  LabelsTest() {
    folder_.Write("rock/a, b.mp3", "");
    folder_.Write("Jazz/c.OGG", "");
  }

  absl::StatusOr<std::vector<Label>> Read(const std::string& text) {
    return ReadLabelsFile(folder_.Write("labels.csv", text));
  }

  TempFolder folder_;
};

TEST_F(LabelsTest, FilesAsPeopleSaveThemMeanTheSame) {
  for (const char* text : {
           "path,genre,artist,split\n\"rock/a, b.mp3\",rock,Björk,train\nJazz/c.OGG,jazz,,test\n",
           "\xEF\xBB\xBFPath;GENRE;Artist;Split\r\nrock/a, b.mp3;Rock;Björk;Train\r\n"
           "Jazz/c.OGG;JAZZ;;TEST",
           "My labels\t\t\n\nsplit\tartist\tnotes\tgenre\tpath\n"
           "train\t Björk \tx\trock\xC2\xA0\trock/a, "
           "b.mp3\n\t\t\t\t\ntest\t\t\tjazz\tJazz\\c.OGG\n",
           "sep=;\r path ; genre ;artist;split;\rrock/a, b.mp3 ; rock;Björk;training;\r\r"
           "Jazz/c.OGG;jazz;;test;\rJazz/c.OGG;Jazz;;test;\r",
       }) {
    SCOPED_TRACE(text);
    const std::vector<Label> labels = Must(Read(text));
    ASSERT_EQ(labels.size(), 2);
    EXPECT_EQ(labels[0].path, folder_ / "rock/a, b.mp3");
    EXPECT_EQ(FoldName(labels[0].tags[kGenre].text), "rock");
    EXPECT_EQ(labels[0].tags[kArtist].text, "Björk");
    EXPECT_EQ(labels[0].split, Split::kTrain);
    EXPECT_EQ(labels[1].path, folder_ / "Jazz/c.OGG");
    EXPECT_EQ(FoldName(labels[1].tags[kGenre].text), "jazz");
    EXPECT_EQ(labels[1].tags[kArtist].text, "");
    EXPECT_EQ(labels[1].split, Split::kTest);
  }
}

TEST_F(LabelsTest, FaultsNameTheRowAndTheCause) {
  const std::string header = "path,genre,split\n\n";
  EXPECT_TRUE(
      Fails(Read(header + "gone.mp3,rock,\n"), absl::StatusCode::kNotFound, "row 3: no such file"));
  EXPECT_TRUE(IsRefused(Read(header + "Jazz/c.OGG,jazz,later\n"), "row 3: the split \"later\""));
  EXPECT_TRUE(IsRefused(Read(header + "Jazz/c.OGG,jazz,test,x\n"), "row 3: more cells"));
  EXPECT_TRUE(IsRefused(Read(header + "Jazz/c.OGG,caf\xE9,\n"), "row 3: not UTF-8"));
  EXPECT_TRUE(IsRefused(Read(header + "Jazz/c.OGG,\"jazz,\nx,y,\n"), "quote left open"));
  EXPECT_TRUE(IsRefused(Read(header + "Jazz/c.OGG,jazz,\nJazz/c.OGG,pop,\n"),
                        "row 4: labels the file of row 3 again"));
  EXPECT_TRUE(IsRefused(Read(header), "no rows"));
  EXPECT_TRUE(IsRefused(Read("Jazz/c.OGG,jazz\n"), "no header row"));
  EXPECT_TRUE(IsRefused(Read("path,genre,Genre\nJazz/c.OGG,a,b\n"), "two columns are named genre"));
  EXPECT_TRUE(IsRefused(Read(std::string("p\0a\0", 4)), "save it as CSV UTF-8"));
}

TEST_F(LabelsTest, AccentsMayBeComposedEitherWay) {
  const std::string file = folder_.Write("caf\xC3\xA9.mp3", "");
  EXPECT_EQ(Must(Read("path,genre\ncafe\xCC\x81.mp3,a\n")).at(0).path, file);
}

TEST_F(LabelsTest, FoldersNameTheGenres) {
  folder_.Write("rock/cover.jpg", "");
  const std::vector<Label> labels = Must(ReadLabelledFolders(folder_.path()));
  ASSERT_EQ(labels.size(), 2);
  EXPECT_EQ(labels[0].tags[kGenre].text, "Jazz");
  EXPECT_EQ(labels[1].tags[kGenre].text, "rock");
}

}  // namespace
}  // namespace akin
