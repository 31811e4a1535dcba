#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "tests/support/collection.h"

namespace akin {
namespace {

class TaggingTest : public CollectionTest {
 protected:
  // A track for each list of options to `tag`, with ids from 1.
  void AddTagged(const std::vector<Arguments>& tracks) const {
    int id = 0;
    for (Arguments options : tracks) {
      ++id;
      options.insert(options.begin(), {"tag", absl::StrCat("id:", id)});
      Ask({"add", Song(absl::StrCat(id, ".wav"), id)});
      Ask(options);
    }
  }

  std::string Found(Arguments arguments) const {
    arguments.insert(arguments.begin(), "list");
    return Fields("id", arguments);
  }
};

TEST_F(TaggingTest, AFilterMatchesEachNameAndTheLeadOfACredit) {
  AddTagged({{"--artist", "Orla’s Band; Tam", "--genre", "Folk;Christmas"},
             {"--artist", "Orla's Band feat. Tam", "--genre", "folk", "--album-artist", "Łoś"},
             {"--artist", "Tam"},
             {"--artist", "Various Artists"},
             {"--artist", "Various Artists"}});
  EXPECT_EQ(Fields("artists", {"info", "1"}), R"(["Orla’s Band","Tam"])");
  EXPECT_EQ(Found({"--artist", "orlas band"}), "1 | 2");
  EXPECT_EQ(Found({"--artist", "Tam"}), "1 | 3");
  EXPECT_EQ(Found({"--artist", "Various Artists"}), "4 | 5");
  EXPECT_EQ(Found({"--album-artist", "los"}), "2");
  EXPECT_EQ(Found({"--genre", "Folk", "--not-genre", "Christmas"}), "2");
  EXPECT_EQ(Found({"--untagged", "genre"}), "3 | 4 | 5");
  EXPECT_EQ(Found({"--not-untagged", "album-artist"}), "2");
  for (const auto& [seed, others] : {std::pair("1", 2), {"2", 3}, {"4", 4}})
    EXPECT_EQ(Ask({"similar", seed, "--other-artists"})[0]["neighbours"].size(), others) << seed;
}

TEST_F(TaggingTest, ASearchFindsWhatCannotBeTypedAndPutsTheBestFirst) {
  AddTagged({{"--title", "Riptides"},
             {"--title", "x", "--album", "Tide"},
             {"--title", "Tidewater"},
             {"--title", "Don’t Wake the Tide"},
             {"--title", "Tide"},
             {"--title", "K.L.O.", "--artist", "Ka‐Lo Bjørg"}});
  EXPECT_EQ(Found({"tide"}), "5 | 4 | 2 | 3 | 1");
  for (const char* words : {"klo", "ka-lo", "kalo bjorg", "ＫＡ lo"})
    EXPECT_EQ(Found({words}), "6") << words;
  EXPECT_EQ(Found({"dont wake"}), "4");

  // The others follow the first page by their ids, each once.
  v1::ListTracksRequest request;
  request.set_text("tide");
  request.set_best_first(true);
  request.set_page_size(2);
  std::vector<int64_t> ids;
  do {
    const v1::ListTracksResponse page = Must(server_.api().Call(request));
    for (const v1::Track& track : page.tracks()) ids.push_back(track.id());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  EXPECT_EQ(ids, (std::vector<int64_t>{5, 4, 1, 2, 3}));
}

TEST_F(TaggingTest, AnEditedExportGoesBackInAndOnlyChangedCellsBecomeEdits) {
  Song("disc.wav", 1, Style::kPiano, 6);
  const auto write_sheet = [&](const std::string& artist) {
    folder_.Write("music/disc.cue",
                  "PERFORMER " + artist +
                      "\nREM GENRE Wrong\nFILE disc.wav WAVE\nTRACK 1 AUDIO\nTITLE 007\n"
                      "INDEX 01 00:00:00\nTRACK 2 AUDIO\nTITLE =Two\nINDEX 01 00:03:00\n");
    Rescan();
  };
  write_sheet("Band");
  const std::string exported = server_.Cli({"export"}).out;
  const auto import = [&](const std::string& table) {
    return server_.Cli({"tag", "--labels", folder_.Write("t.csv", table)});
  };
  EXPECT_EQ(import(exported).err, "2 rows read, 0 tracks tagged\n");

  // As a German spreadsheet saves it.
  const std::string saved =
      absl::StrReplaceAll(exported, {{"\"007\"", "7"},
                                     {"\"'=Two\",\"Band\",\"\",\"Wrong\"", "Second;Band;;"},
                                     {",", ";"},
                                     {".000", ",000"}});
  EXPECT_EQ(import(saved).err,
            "track 2: title \"=Two\" becomes \"Second\"\ntrack 2: genre \"Wrong\" becomes \"\"\n2 "
            "rows read, 1 track tagged\n");
  EXPECT_EQ(server_.Cli({"export", "-o", folder_ / "t.xlsx"}).exit_status, 2);
  write_sheet("Retagged");
  EXPECT_EQ(Fields("title"), "007 | Second");
  EXPECT_EQ(Fields("genre"), "Wrong | ");
  EXPECT_EQ(Fields("artist"), "Retagged | Retagged");

  // The ids of another library are not trusted, and a cut is known by its start.
  import("id,path,start_seconds,album,genre\n1,music/disc.wav,3,Late,\n");
  EXPECT_EQ(Fields("album"), " | Late");
  import("path,year,genre\nmusic/disc.wav,1971,\n");
  EXPECT_EQ(Fields("year"), "1971 | 1971");
  EXPECT_EQ(Fields("genre"), "Wrong | ");
  EXPECT_TRUE(Holds(import("id,year\n1,1980\n2,soon\n").err, "row 3: the year must be"));
  EXPECT_TRUE(
      Holds(import("id,year\n1,1980\n1,1981\n").err, "row 3: labels the file of row 2 again"));
  EXPECT_EQ(import("id,uri,year\n1,file:///other.wav,1980\n").exit_status, 1);
  EXPECT_EQ(Fields("year"), "1971 | 1971");
}

TEST(HelpTest, EachCommandEndsWithExamplesThatItAccepts) {
  const std::string help = Execute({"akin", "--help"}).out;
  const TempFolder home;
  size_t examples = 0;
  for (const absl::string_view line :
       absl::StrSplit(help.substr(help.find("Subcommands:\n") + 13), '\n')) {
    if (line.empty()) break;
    const Arguments words = absl::StrSplit(line, ' ', absl::SkipEmpty());
    if (line[2] == ' ') continue;
    const std::string own = Execute({"akin", words[0], "--help"}).out;
    const Arguments parts = absl::StrSplit(own, "Examples:\n");
    ASSERT_EQ(parts.size(), 2) << own;
    for (const absl::string_view example : absl::StrSplit(parts[1], '\n', absl::SkipEmpty())) {
      EXPECT_TRUE(Holds(std::string(example), "  akin " + words[0]));
      // It fails at its first need of a server, since the token is refused before any connection.
      const Outcome outcome =
          Execute({"env", "-C", home.path(), "HOME=" + home.path(),
                   absl::StrCat("PATH=", AKIN_BUILD, "/bin"), "AKIN_TOKEN_FILE=none", "/bin/sh",
                   "-c", std::string(example)});
      EXPECT_EQ(outcome.exit_status, 1) << example << ": " << outcome.err;
      ++examples;
    }
  }
  EXPECT_GT(examples, 30);
}

}  // namespace
}  // namespace akin
