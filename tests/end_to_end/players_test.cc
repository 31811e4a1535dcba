#include <unistd.h>

#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/uri.h"
#include "tests/support/programs.h"
#include "tests/support/synthetic_audio.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

// Names that stay paths in every list, and those that only a plain one spells out.
const Arguments kTameNames = {" lead/a.wav",   "trail /a.wav", " b.wav",   "100%.wav",
                              "Live: x/c.wav", "d:e.wav",      "f\\g.wav", "\"h\" it's.wav",
                              "[é] &+;.wav",   "\u00A0i.wav"};
const Arguments kUrlLikeNames = {"#1.wav", "No #2.wav", "Why?.wav", "j%20k.wav"};
const Arguments kUnfitNames = {"end.wav ", "\xE9.wav", "two\nlines.wav"};

class PlayersTest : public testing::Test {
 protected:
  // Writes a playlist of all the songs, and returns their files in its order.
  Arguments WriteList(const std::vector<Arguments>& name_sets, Arguments options) {
    const Arguments titles = {"Hello, World", "a - b - c", "#EXT-X-TARGETDURATION:1", "\"x=\"y,"};
    int seed = 0;
    for (const Arguments& names : name_sets) {
      for (const std::string& name : names) {
        const auto style = static_cast<Style>(++seed % 3);
        const std::string file = folder_.Write("music/" + name, Wav({Music(style, seed, 1.5)}));
        v1::AddRequest::Header header;
        header.mutable_source()->set_uri(FileUri(file));
        header.mutable_tags()->set_title(titles[seed % titles.size()]);
        Must(server_.api().Upload(header, file));
      }
    }
    options.insert(options.begin(),
                   {"--json", "playlist", "1", "--any-sound", "--with-seeds", "-o", list_});
    const Outcome outcome = server_.Cli(options);
    Arguments order;
    for (absl::string_view field : absl::StrSplit(outcome.out, ',')) {
      if (absl::ConsumePrefix(&field, "\"uri\":\"") && absl::ConsumeSuffix(&field, "\""))
        order.push_back(DisplayName(std::string(field)));
    }
    EXPECT_EQ(order.size(), seed) << outcome.err;
    return order;
  }

  size_t CountPlayedByMpv() const {
    const Outcome outcome =
        Execute({"mpv", "--no-config", "--load-scripts=no", "--ao=null", "--ao-null-untimed",
                 "--quiet", "--term-playing-msg=PLAYS", list_});
    return std::ranges::count(outcome.Lines(), "PLAYS");
  }

  // The files that it has opened and found sound in.
  static Arguments PlayedByVlc(const std::string& list) {
    Arguments command = {"cvlc",
                         "-vv",
                         "--ignore-config",
                         "--no-dbus",
                         "--no-auto-preparse",
                         "--no-metadata-network-access",
                         "--recursive=none",
                         "--sout=#dummy",
                         list,
                         "vlc://quit"};
    if (geteuid() == 0) {  // VLC refuses to run as root.
      command.insert(command.begin(), {"setpriv", "--reuid=nobody", "--inh-caps=+dac_override",
                                       "--ambient-caps=+dac_override", "--pdeathsig=KILL"});
    }
    Arguments files;
    std::string opened;
    const std::string log = Execute(command).err;
    for (const absl::string_view line : absl::StrSplit(log, '\n')) {
      const Arguments parts = absl::StrSplit(line, "creating access: ");
      if (parts.size() == 2) opened = parts[1];
      if (line.find("using demux module \"wav\"") != line.npos)
        files.push_back(fs::canonical(DisplayName(opened)));
    }
    return files;
  }

  void ExpectBothPlay(const Arguments& files) const {
    EXPECT_EQ(CountPlayedByMpv(), files.size()) << Contents(list_);
    // VLC pauses ever longer between tracks that end at once, so it gets the list in parts.
    const Arguments lines = absl::StrSplit(Contents(list_), '\n', absl::SkipEmpty());
    const std::string start = lines.front() == "#EXTM3U" ? "#EXTM3U\n" : "";
    Arguments played;
    std::string part;
    size_t count = 0;
    for (size_t i = start.empty() ? 0 : 1; i < lines.size(); ++i) {
      part += lines[i] + "\n";
      if (lines[i].starts_with('#') || (++count % 3 != 0 && count != files.size())) continue;
      std::ranges::move(PlayedByVlc(folder_.Write("music/part.m3u8", start + part)),
                        std::back_inserter(played));
      part.clear();
    }
    EXPECT_EQ(played, files) << Contents(list_);
  }

  size_t UriCount() const {
    return Arguments(absl::StrSplit(Contents(list_), "file://")).size() - 1;
  }

  TempFolder folder_;
  const std::string list_ = folder_ / "music/list.m3u8";
  TestServer server_{folder_ / "library.db"};
};

TEST_F(PlayersTest, AbsolutePathsPlay) {
  ExpectBothPlay(WriteList({kTameNames, kUrlLikeNames, kUnfitNames}, {}));
  EXPECT_EQ(UriCount(), kUrlLikeNames.size() + kUnfitNames.size());
}

TEST_F(PlayersTest, RelativePathsPlay) {
  ExpectBothPlay(WriteList({kTameNames, kUrlLikeNames, kUnfitNames}, {"--relative"}));
  EXPECT_EQ(UriCount(), kUrlLikeNames.size() + kUnfitNames.size());
  EXPECT_TRUE(Holds(server_.Cli({"playlist", "1", "--relative"}).err, "are absolute URIs"));
}

TEST_F(PlayersTest, MappedPathsPlay) {
  fs::create_directory_symlink("music", folder_ / "a drive");
  ExpectBothPlay(WriteList({kTameNames, kUrlLikeNames, kUnfitNames},
                           {"--map", folder_ / "music=" + folder_ / "a drive"}));
  EXPECT_FALSE(Holds(Contents(list_), "/music/"));
}

TEST_F(PlayersTest, AnXspfListPlaysInVlc) {
  const Arguments files = WriteList({{"<a> & b.wav", "#1?.wav", "\xE9\n.wav"}}, {});
  const std::string list = folder_ / "music/list.XSPF";
  for (const char* option : {"--with-seeds", "--relative"}) {
    server_.Cli({"playlist", "1", "--any-sound", "--with-seeds", option, "-o", list});
    EXPECT_EQ(PlayedByVlc(list), files) << Contents(list);
  }
  EXPECT_EQ(server_.Cli({"playlist", "1", "-o", folder_ / "list.pls"}).exit_status, 2);
}

TEST_F(PlayersTest, AnEdlPlaysCueTracksInMpv) {
  folder_.Write("music/a, b;\n.wav",
                Wav({Joined({Music(Style::kPiano, 1, 2), Music(Style::kDrums, 2, 3),
                             Music(Style::kOrgan, 3, 4)})}));
  folder_.Write("music/a, b;\n.cue",
                "FILE x.wav WAVE\nTRACK 1 AUDIO\nTITLE \"x,y\"\nINDEX 01 00:00:00\nTRACK 2 "
                "AUDIO\nINDEX 01 00:02:00\nTRACK 3 AUDIO\nINDEX 01 00:05:00\n");
  server_.Cli({"add", folder_ / "music"});
  const std::string list = folder_ / "music/list.edl";
  for (const char* option : {"--any-sound", "--relative"}) {
    server_.Cli({"playlist", "2", "--any-sound", option, "-o", list});
    const Outcome outcome =
        Execute({"mpv", "--no-config", "--load-scripts=no", "--ao=null", "--ao-null-untimed",
                 "--quiet", "--term-playing-msg=PLAYS ${chapters} ${duration}", list});
    EXPECT_TRUE(Holds(outcome.out, "PLAYS 2 00:00:06")) << Contents(list);
  }
}

TEST_F(PlayersTest, APlainListIsPathsAlone) {
  const Arguments files = WriteList({kTameNames}, {"--plain"});
  EXPECT_EQ(Arguments(absl::StrSplit(Contents(list_), '\n', absl::SkipEmpty())), files);
  ExpectBothPlay(files);
}

}  // namespace
}  // namespace akin
