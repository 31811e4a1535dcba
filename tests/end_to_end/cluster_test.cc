#include "tests/support/cluster.h"

#include <atomic>
#include <csignal>

#include "common/parallel.h"
#include "tests/support/raw_calls.h"

namespace akin {
namespace {

std::string AnswersOf(const TestServer& server) {
  std::string answers;
  for (const Arguments& command : std::vector<Arguments>{{"export", "--descriptor", "mcrbm"},
                                                         {"similar", "1"},
                                                         {"playlist", "2"},
                                                         {"list", "--missing"},
                                                         {"list", "o"},
                                                         {"classify", "1"},
                                                         {"duplicates"},
                                                         {"check"},
                                                         {"failures"}}) {
    Arguments as_json = {"--json"};
    as_json.insert(as_json.end(), command.begin(), command.end());
    const Outcome outcome = server.Cli(as_json);
    EXPECT_EQ(outcome.exit_status, 0) << command.front() << outcome.err;
    answers += outcome.out;
  }
  return answers;
}

TEST_F(ClusterTest, ServersThatStartTogetherAnswerAsOneSqliteServerAndSeeEachOthersWrites) {
  const Arguments start = {"akin-server",     "--db",        postgres_.Uri(),
                           "--listen",        "127.0.0.1:0", "--cache",
                           folder_ / "cache", "--models",    FrozenPath("models-1")};
  const std::array<Process, 2> rivals = {Process(start), Process(start)};
  const std::array servers = {NewServer(), NewServer(), NewServer()};
  for (const Process& rival : rivals) rival.AwaitLine("listening on ");
  const TestServer alone(folder_ / "library.db", {"--models", FrozenPath("models-1")});
  for (int seed = 0; seed < 8; ++seed) Song(seed);
  size_t turn = 0;
  const auto run = [&](const Arguments& command) {
    EXPECT_EQ(servers[++turn % 3]->Cli(command).err, alone.Cli(command).err);
    EXPECT_EQ(AnswersOf(*servers[++turn % 3]), AnswersOf(alone)) << command.front();
  };
  run({"add", "-j", "1", folder_ / "music"});
  run({"tag", "3", "--title", "Oh"});
  std::filesystem::rename(folder_ / "music/3.wav", folder_ / "music/moved.wav");
  std::filesystem::remove(folder_ / "music/4.wav");
  run({"add", "-j", "1", "--prune", folder_ / "music"});
  run({"remove", "7"});
  run({"reindex", "--models", FrozenPath("networks-1")});
}

TEST_F(ClusterTest, OneFileThroughTwoServersAtOnceMakesOneTrackAndOneAnalysis) {
  const std::array servers = {NewServer(), NewServer()};
  for (int seed = 0; seed < 6; ++seed) {
    const std::string song = Song(seed);
    std::atomic<int> analysed = 0;
    ThreadPool(4).ForEach(4, [&](size_t i) {
      v1::AddRequest::Header header;
      header.mutable_source()->set_uri(absl::StrCat(i < 3 ? "song:" : "copy:", seed));
      analysed += Must(servers[i % 2]->api().Upload(header, song)).analysed_count();
    });
    EXPECT_EQ(analysed, 1);
  }
  EXPECT_EQ(servers[0]->List().size(), 12);
}

TEST_F(ClusterTest, AReleasedLibraryMovesInAndOutWhole) {
  const std::array servers = {NewServer(), NewServer()};
  for (const char* name : {"library-2.db", "library-5.db"}) {
    const std::string answers =
        AnswersOf(TestServer(folder_.Write(name, Contents(FrozenPath(name)))));
    EXPECT_EQ(servers[0]->Cli({"restore", "--replace", FrozenPath(name)}).exit_status, 0);
    EXPECT_EQ(AnswersOf(*servers[1]), answers);
    EXPECT_TRUE(Holds(servers[1]->Cli({"restore", FrozenPath(name)}).err, "is not empty"));
    const std::string backup = folder_ / (std::string("backup-") + name);
    EXPECT_EQ(servers[1]->Cli({"backup", backup}).exit_status, 0);
    EXPECT_EQ(AnswersOf(TestServer(backup)), answers);
  }
  std::string damaged = Contents(FrozenPath("library-5.db"));
  damaged[damaged.find("Lower")] ^= 1;
  EXPECT_TRUE(
      Holds(servers[0]->Cli({"restore", "--replace", folder_.Write("damaged.db", damaged)}).err,
            "the backup is damaged (track 2)"));
}

TEST_F(ClusterTest, WhilePostgresIsAwayCallsAndHealthSaySoAndNothingShowsThePassword) {
  const auto server = NewServer();
  const std::string song = Song(1);
  server->Add(song);
  EXPECT_TRUE(IsHealthy(server->api().address()));
  postgres_.Crash();
  std::string shown = Execute({"akin-server", "--db", postgres_.Uri()}).err;
  EXPECT_TRUE(Holds(shown, "PostgreSQL cannot be used"));
  v1::AddRequest::Header header;
  header.mutable_source()->set_uri("song:1");
  for (const absl::Status& status : {server->api().Call(v1::GetInfoRequest()).status(),
                                     server->api().Upload(header, song).status()}) {
    EXPECT_TRUE(Fails(status, absl::StatusCode::kUnavailable, "PostgreSQL cannot be used"));
    shown += status.ToString();
  }
  Await([&] { return !IsHealthy(server->api().address()); });
  postgres_.Start();
  EXPECT_EQ(server->List().size(), 1);
  Await([&] { return IsHealthy(server->api().address()); });

  shown += Execute({"akin-server", "--db", postgres_.Uri() + "&password=hush-wrong"}).err;
  EXPECT_TRUE(Holds(shown, "password authentication failed"));
  EXPECT_FALSE(
      Holds(shown + server->Cli({"--json", "info"}).out + server->process().Log(), "hush"));
}

TEST(MistypedAddressTest, IsRefusedWithoutItsPassword) {
  const std::string server = AKIN_BUILD "/bin/akin-server";
  const TempFolder folder;
  for (const char* address : {"postgresql:/me:hush@host/db", "postgresql//me:hush@host/db",
                              "postgress://host", "me:hush@host", "host=a password=hush"}) {
    const Outcome outcome =
        Execute({"env", "-C", folder.path(), server, "--listen", "127.0.0.1:0", "--db", address});
    EXPECT_TRUE(Holds(outcome.err, "starts with postgresql://")) << address;
    EXPECT_FALSE(Holds(outcome.err, "hush"));
  }
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST_F(ClusterTest, AServerThatIsTooOldForTheTablesStops) {
  const auto server = NewServer();
  postgres_.Sql("UPDATE akin.akin SET schema_version = 99");
  for (const Outcome& outcome :
       {server->process().Wait(), Execute({"akin-server", "--db", postgres_.Uri()})}) {
    EXPECT_EQ(outcome.exit_status, 1);
    EXPECT_TRUE(Holds(outcome.err, "so upgrade akin"));
  }
}

TEST_F(ClusterTest, AScanIsSpreadOverServersAndGoesOnWhenOneDies) {
  const std::array servers = {NewServer(), NewServer()};
  for (int seed = 0; seed < 60; ++seed) Song(seed);
  Process scan({"akin", "--server", servers[0]->api().address() + "," + servers[1]->api().address(),
                "add", folder_ / "music"});
  for (const auto& server : servers) server->process().AwaitLine("Add OK");
  servers[0]->process().Stop(SIGKILL);
  const Outcome outcome = scan.Wait();
  EXPECT_EQ(outcome.exit_status, 0) << outcome.err;
  EXPECT_EQ(servers[1]->List().size(), 60);
}

}  // namespace
}  // namespace akin
