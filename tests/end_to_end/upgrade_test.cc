#include <csignal>
#include <span>

#include "storage/sqlite/sqlite.h"
#include "tests/support/frozen.h"
#include "tests/support/programs.h"
#include "tests/support/synthetic_audio.h"

namespace akin {
namespace {

constexpr int kOldTracks = 9000;

// A library of schema 2 that takes several steps to bring up to date.
class UpgradeTest : public testing::Test {
 protected:
  UpgradeTest() {
    Must(Must(Database::Open(database_))
             ->RunScript(absl::StrCat(R"sql(
        CREATE TEMP TABLE more AS WITH RECURSIVE ids(n) AS
            (SELECT 7 UNION ALL SELECT n + 1 FROM ids WHERE n <= )sql",
                                      kOldTracks, R"sql() SELECT n FROM ids;
        INSERT INTO sources SELECT 100 + n, 'test:' || n, 'frozen', 'stamp', randomblob(16), '' FROM more;
        INSERT INTO tracks SELECT n, 100 + n, 0, 0, duration_seconds, n, 'title ' || n || '.', artist, album,
            genre, year, NULL, 'edit ' || n, NULL, NULL, NULL, predicted_genre, prediction, fingerprint
            FROM more, tracks WHERE id = 1;
        INSERT INTO descriptors SELECT (model_id << 40) + n, model_id, n, vector
            FROM more, descriptors WHERE track_id = 1;
        VACUUM)sql")));
  }

  // As far as it has come: -1 before the tables have changed, and then the tracks that are done.
  int64_t Progress() const {
    const auto done = Must(Database::Open(database_))->QueryInt("SELECT after_id FROM unchecked");
    return done.ok() ? done->value_or(kOldTracks) : -1;
  }

  static void ExpectWhole(const TestServer& server) {
    const std::vector<v1::Track> tracks = server.List();
    ASSERT_EQ(tracks.size(), kOldTracks);
    EXPECT_EQ(tracks.front().artist(), "Édith");
    for (const v1::Track& track : std::span(tracks).subspan(5))
      ASSERT_EQ(track.artist(), absl::StrCat("edit ", track.id()));
    EXPECT_EQ(server.Cli({"check"}).exit_status, 0);
    EXPECT_EQ(server.Cli({"similar", "1"}).exit_status, 0);
  }

  TempFolder folder_;
  const std::string database_ = folder_.Write("library.db", Contents(FrozenPath("library-2.db")));
  const Arguments command_ = {kServer, "--db", database_, "--listen", "127.0.0.1:0"};
};

TEST_F(UpgradeTest, KillsInTheMiddleLoseNothingAndTheOldRowsGetChecksums) {
  int kills = 0;
  for (int64_t done = Progress(); done < kOldTracks / 2; done = Progress(), ++kills) {
    Process server(command_);
    Await([&] { return Progress() > done; });
    server.Stop(SIGKILL);
  }
  EXPECT_GT(kills, 0);
  ExpectWhole(TestServer(database_));

  Must(Must(Database::Open(database_))
           ->RunScript(
               "UPDATE descriptors SET vector = zeroblob(length(vector)) WHERE track_id = 8000"));
  EXPECT_TRUE(Holds(TestServer(database_).Cli({"check"}).out, "track 8000 has no usable analysis"));
}

TEST_F(UpgradeTest, AFullDiskAtAnyPointLosesNothing) {
  // No file may be written past this, as on a full disk.
  const auto with_room = [&](uintmax_t bytes) {
    Arguments command = {"prlimit", absl::StrCat("--fsize=", bytes)};
    command.insert(command.end(), command_.begin(), command_.end());
    return command;
  };
  {
    // An open reader keeps the log from being emptied, so the room ends among the new tables.
    const auto reader = Must(Database::Open(database_));
    Must(
        reader->RunScript("PRAGMA journal_mode = WAL; UPDATE sources SET stamp = 'other' WHERE id "
                          "< 1000; BEGIN; SELECT * FROM edition"));
    const Process server(with_room(std::filesystem::file_size(database_ + "-wal") + 10'000));
    EXPECT_EQ(server.AwaitLine(database_), ": the server's disk is full");
  }
  EXPECT_EQ(Progress(), -1);
  {
    const Process server(with_room(300'000));
    const Outcome list =
        Execute({"akin", "--json", "--server", server.AwaitLine("listening on "), "list"});
    EXPECT_EQ(list.exit_status, 0);
    EXPECT_EQ(list.Lines().size(), kOldTracks);
  }
  EXPECT_EQ(Progress(), 0);
  ExpectWhole(TestServer(database_));
  EXPECT_EQ(Progress(), kOldTracks);
}

TEST_F(UpgradeTest, ADamagedPageCostsOnlyItsOwnTracks) {
  std::string bytes = Contents(database_);
  folder_.Write("library.db",
                bytes.replace(bytes.find("title 5000.") / 4096 * 4096, 4096, 4096, '\0'));
  const Outcome list = TestServer(database_).Cli({"--json", "list"});
  EXPECT_EQ(list.exit_status, 1);
  EXPECT_TRUE(Holds(list.err, "the library is damaged (tracks "));
  EXPECT_GT(list.Lines().size(), kOldTracks - 40);
  EXPECT_EQ(Progress(), kOldTracks);
}

TEST(OldSurveyTest, TheNextAddCorrectsLengthsAndHearsAgainOnlyWhatWasMisheard) {
  const TempFolder folder;
  for (const int seed : {1, 2})
    folder.Write(absl::StrCat("music/", seed, ".wav"), Wav({Music(Style::kPiano, seed, 4)}));
  const Arguments add = {"add", "-j", "1", folder / "music"};
  TestServer(folder / "library.db").Cli(add);
  Must(Must(Database::Open(folder / "library.db"))->RunScript(R"sql(
      UPDATE sources SET survey_version = 0;
      UPDATE tracks SET duration_seconds = 3.5, edited_album = 'Mine', facts_checksum = NULL,
                        edits_checksum = NULL WHERE id = 1;
      INSERT INTO unchecked VALUES (0))sql"));
  const TestServer server(folder / "library.db");
  EXPECT_TRUE(Holds(server.Cli(add).err, "(0 new, 2 changed, 0 moved), 1 track analysed"));
  EXPECT_NEAR(server.List().at(0).duration_seconds(), 4, 0.01);
  EXPECT_EQ(server.List().at(0).album(), "Mine");
  EXPECT_TRUE(Holds(server.Cli(add).err, "0 files uploaded"));
}

}  // namespace
}  // namespace akin
