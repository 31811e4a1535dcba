#include <atomic>
#include <csignal>
#include <thread>

#include "storage/sqlite/sqlite.h"
#include "tests/support/collection.h"
#include "tests/support/frozen.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

class SafekeepingTest : public CollectionTest {
 protected:
  SafekeepingTest() {
    for (int seed = 1; seed <= 4; ++seed)
      Ask({"add", Song(absl::StrCat(seed, ".wav"), seed, static_cast<Style>(seed % 3))});
    Ask({"tag", "2", "--artist", "Edited"});
  }

  static std::string Answers(const TestServer& server) {
    std::string all;
    for (const char* kind : {"default", "mcrbm", "bottleneck"})
      all += server.Cli({"--json", "similar", "1", "--descriptor", kind}).out;
    return all + server.Cli({"--json", "classify", "1"}).out;
  }

  void Tamper(const std::string& sql) {
    server_.process().Stop(SIGTERM);
    Must(Must(Database::Open(database_))->RunScript(sql));
  }

  const std::string database_ = folder_ / "library.db";
  const std::string backup_ = folder_ / "backup.db";
  const std::string new_models_ = FrozenPath("models-1");
};

TEST_F(SafekeepingTest, ABackupRestoresTheAnswersHereOrElsewhere) {
  const std::string before = Answers(server_);
  Ask({"backup", backup_});
  EXPECT_EQ(fs::status(backup_).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_TRUE(Holds(server_.Cli({"backup", backup_}).err, "--replace"));
  EXPECT_TRUE(Holds(server_.Cli({"backup", database_, "--replace"}).err, "in use"));
  Ask({"remove", "2"});
  Ask({"add", Song("5.wav", 5)});
  EXPECT_TRUE(Holds(server_.Cli({"restore", backup_}).err, "4 tracks would be lost"));
  Ask({"restore", backup_, "--replace"});
  EXPECT_EQ(Answers(server_), before);
  EXPECT_EQ(Ask({"add", Song("6.wav", 6)}).at(0).at("id"), "6");

  const Arguments other_models = {"--models", new_models_};
  std::optional<TestServer> elsewhere(std::in_place, folder_ / "other.db", other_models);
  EXPECT_EQ(elsewhere->Cli({"restore", backup_}).exit_status, 0);
  EXPECT_EQ(Answers(*elsewhere), before);
  elsewhere.emplace(folder_ / "other.db");
  EXPECT_EQ(Answers(*elsewhere), before);
  EXPECT_TRUE(fs::is_empty(folder_ / "other.db-scratch"));
}

TEST_F(SafekeepingTest, ABadBackupChangesNothing) {
  const std::string before = Answers(server_);
  Ask({"backup", backup_});
  const std::string whole = Contents(backup_);
  Must(Must(Database::Open(backup_))->RunScript("PRAGMA user_version = 99"));
  const std::vector<std::pair<std::string, std::string>> backups = {
      {"", "holds no library"},
      {std::string(5000, 'x'), "not a database"},
      {whole.substr(0, whole.size() / 2), "malformed"},
      {std::string(whole).replace(whole.size() / 2, 9000, 9000, 'x'), "damaged"},
      {Contents(backup_), "newer release"}};
  for (const auto& [bytes, cause] : backups) {
    EXPECT_TRUE(
        Holds(server_.Cli({"restore", "--replace", folder_.Write("bad.db", bytes)}).err, cause));
  }
  EXPECT_EQ(Answers(server_), before);
}

TEST_F(SafekeepingTest, ADamagedRowIsReportedSkippedAndMended) {
  const std::string before = Answers(server_);
  Tamper(
      "UPDATE descriptors SET vector = x'00' WHERE track_id = 3;"
      "UPDATE tracks SET title = CAST(x'FF' AS TEXT) WHERE id = 4");
  TestServer server(database_);
  EXPECT_TRUE(Holds(server.process().Log(), "damaged (tracks 3, 4)"));
  EXPECT_EQ(server.Cli({"similar", "1"}).Lines().size(), 1 + 1);
  EXPECT_EQ(server.List().size(), 4);
  for (const Arguments& question : std::vector<Arguments>{{"list"},
                                                          {"export"},
                                                          {"info", "4"},
                                                          {"similar", "1"},
                                                          {"similar", "--each", "1", "2"},
                                                          {"similar", music_ + "/1.wav"},
                                                          {"playlist", "1"},
                                                          {"path", "1", "2"},
                                                          {"duplicates"}}) {
    const Outcome outcome = server.Cli(question);
    EXPECT_EQ(outcome.exit_status, 1) << question[0];
    EXPECT_TRUE(Holds(outcome.err, "4), so this answer may not be whole")) << question[0];
  }
  EXPECT_TRUE(Holds(server.Cli({"similar", "3"}).err, "akin add --again"));
  const Outcome report = server.Cli({"check"});
  EXPECT_EQ(report.exit_status, 1);
  EXPECT_TRUE(Holds(report.out, "track 3 has no usable analysis: " + music_ + "/3.wav"));
  EXPECT_TRUE(Holds(report.out, "track 4 has damaged text"));
  EXPECT_TRUE(Holds(server.Cli({"add", "--again", music_}).err, "1 track analysed"));
  EXPECT_EQ(server.Cli({"similar", "1"}).exit_status, 0);
  EXPECT_EQ(server.Cli({"check"}).exit_status, 0);
  EXPECT_EQ(Answers(server), before);
}

TEST_F(SafekeepingTest, MendingOrRemovingADamagedTrackIsNoFailure) {
  Tamper("UPDATE tracks SET edited_genre = 'noise' WHERE id IN (2, 3)");
  const TestServer server(database_);
  EXPECT_EQ(server.Cli({"tag", "2", "--reset"}).exit_status, 0);
  EXPECT_EQ(server.Cli({"remove", "3"}).exit_status, 0);
  EXPECT_EQ(server.Cli({"check"}).exit_status, 0);
}

TEST_F(SafekeepingTest, ADamagedPageCostsOnlyItsOwnTracksUntilARestore) {
  v1::AddRequest::Header header;
  for (int id = 5; id <= 200; ++id) {
    header.mutable_source()->set_uri(absl::StrCat("test:", id));
    header.mutable_tags()->set_title(absl::StrCat("title number ", id, "."));
    Must(server_.api().Upload(header, music_ + "/1.wav"));
  }
  Ask({"backup", backup_});
  Tamper("VACUUM");
  std::string bytes = Contents(database_);
  folder_.Write("library.db",
                bytes.replace(bytes.find("title number 100.") / 4096 * 4096, 4096, 4096, 'x'));

  const TestServer server(database_);
  const std::vector<v1::Track> tracks = server.List();
  EXPECT_GT(tracks.size(), 170);
  EXPECT_LT(tracks.size(), 200);
  EXPECT_EQ(tracks.back().id(), 200);
  const Outcome exported =
      server.Cli({"export", "--descriptor", "mcrbm", "-o", folder_ / "all.csv"});
  EXPECT_EQ(exported.exit_status, 1);
  EXPECT_TRUE(Holds(exported.err, "the library is damaged (tracks "));
  EXPECT_EQ(std::ranges::count(Contents(folder_ / "all.csv"), '\n'), 1 + tracks.size());
  EXPECT_EQ(server.Cli({"similar", "1", "-k", "1000"}).Lines().size(), tracks.size());
  EXPECT_TRUE(Holds(server.Cli({"check"}).out, "the database file is damaged"));
  EXPECT_EQ(server.Cli({"restore", "--replace", backup_}).exit_status, 0);
  EXPECT_EQ(server.List().size(), 200);
  EXPECT_EQ(server.Cli({"check"}).exit_status, 0);
}

TEST_F(SafekeepingTest, AReindexSurvivesAKillAndEndsAsAFreshLibraryWould) {
  const std::string before = Answers(server_);
  fs::rename(music_ + "/3.wav", folder_ / "3.wav");
  const Outcome stuck = server_.Cli({"reindex", "--models", new_models_});
  EXPECT_EQ(stuck.exit_status, 1);
  EXPECT_EQ(stuck.out, "3 " + music_ + "/3.wav: the file is gone\n");
  EXPECT_EQ(Answers(server_), before);
  EXPECT_TRUE(Holds(server_.Cli({"reindex", "--shipped"}).err, "--cancel"));

  server_.process().Stop(SIGKILL);
  const TestServer server(database_, {"--models", new_models_});
  EXPECT_EQ(Answers(server), before);
  EXPECT_TRUE(Holds(server.Cli({"info"}).out, "1 track to go"));
  server.Cli({"add", Song("5.wav", 5)});
  fs::rename(folder_ / "3.wav", music_ + "/3.wav");
  const Outcome resumed = server.Cli({"reindex"});
  EXPECT_EQ(resumed.exit_status, 0);
  EXPECT_TRUE(Holds(resumed.err, "1 track analysed"));

  const TestServer fresh(folder_ / "fresh.db", {"--models", new_models_});
  fresh.Cli({"add", "-j", "1", music_});
  fresh.Cli({"tag", "2", "--artist", "Edited"});
  EXPECT_EQ(Answers(server), Answers(fresh));
  EXPECT_NE(Answers(server), before);
  EXPECT_TRUE(Holds(server.Cli({"reindex", "--models", new_models_}).err, "already"));
  EXPECT_EQ(server.Cli({"check"}).exit_status, 0);
}

TEST_F(SafekeepingTest, AReindexCanBeDroppedOrForcedWithoutLosingATrack) {
  const std::string before = Answers(server_);
  fs::rename(music_ + "/2.wav", folder_ / "2.wav");
  server_.Cli({"reindex", "--models", new_models_});
  Ask({"reindex", "--cancel"});
  EXPECT_EQ(Answers(server_), before);

  EXPECT_EQ(Ask({"reindex", "--models", new_models_ + "/mcrbm.akin", "--anyway"}).at(0).at("id"),
            "2");
  const auto found = [&](const char* kind) {
    return Ask({"similar", "1", "--descriptor", kind})[0]["neighbours"].size();
  };
  EXPECT_EQ(found("default"), 3);
  EXPECT_EQ(found("mcrbm"), 2);
  fs::rename(folder_ / "2.wav", music_ + "/2.wav");
  Rescan();
  EXPECT_EQ(found("mcrbm"), 3);
  EXPECT_EQ(TrackOf("2").at("artist"), "Edited");
  Ask({"reindex", "--shipped"});
  EXPECT_EQ(Answers(server_), before);
}

TEST_F(SafekeepingTest, QueriesDuringSwitchesGetTheAnswerOfOneEdition) {
  v1::SimilarRequest query;
  query.add_seeds()->set_track_id(1);
  const auto ask = [&](const TestServer& server) {
    const auto answer = server.api().Call(query);
    return answer.ok() ? answer->DebugString() : answer.status().ToString();
  };
  const TestServer fresh(folder_ / "fresh.db", {"--models", new_models_});
  fresh.Cli({"add", "-j", "1", music_});
  fresh.Cli({"tag", "2", "--artist", "Edited"});
  const Arguments expected = {ask(server_), ask(fresh), ask(server_)};
  ASSERT_NE(expected[0], expected[1]);

  Arguments answers;
  std::atomic<int> asked = 0;
  {
    const std::jthread asker([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); ++asked) {
        if (std::string answer = ask(server_); answers.empty() || answer != answers.back())
          answers.push_back(std::move(answer));
      }
    });
    for (const Arguments& step : std::vector<Arguments>{{"backup", backup_},
                                                        {"reindex", "--models", new_models_},
                                                        {"restore", "--replace", backup_}}) {
      Ask(step);
      Await([&, before = asked.load()] { return asked > before + 1; });
    }
  }
  EXPECT_EQ(answers, expected);
}

}  // namespace
}  // namespace akin
