// Short by default. `./run soak kills` sets AKIN_SOAK for the long run.

#include <csignal>
#include <set>
#include <thread>

#include "models/math/random.h"
#include "storage/sqlite/sqlite.h"
#include "tests/support/frozen.h"
#include "tests/support/programs.h"

namespace akin {
namespace {

constexpr int kTracks = 2500;

// A library that is large enough to save its indexes.
class SavedIndexTest : public testing::Test {
 protected:
  SavedIndexTest() {
    Must(Must(Database::Open(database_))
             ->RunScript(absl::StrCat(R"sql(
        CREATE TEMP TABLE more AS WITH RECURSIVE ids(n) AS
            (SELECT 7 UNION ALL SELECT n + 1 FROM ids WHERE n < )sql",
                                      kTracks, R"sql() SELECT n FROM ids;
        INSERT INTO sources SELECT 100 + n, 'test:' || n, 'frozen', 'stamp', randomblob(16), '' FROM more;
        INSERT INTO tracks SELECT n, 100 + n, 0, 0, duration_seconds, n * 7919 % 10007, title, artist, album,
            genre, year, NULL, NULL, NULL, NULL, NULL, predicted_genre, prediction, fingerprint
            FROM more, tracks WHERE id = 1;
        INSERT INTO descriptors SELECT (model_id << 40) + n, model_id, n, vector
            FROM more, descriptors WHERE track_id = 1 + n % 5)sql")));
  }

  static absl::Status EditSome(const Connection& api, Random& random) {
    v1::EditTagsRequest request;
    for (int i = 0; i < 300; ++i) {
      v1::EditTagsRequest::Edit& edit = *request.add_edits();
      edit.set_track_id(7 + random.Below(kTracks - 6));
      edit.mutable_tags()->set_artist(absl::StrCat("artist ", random.Below(4)));
    }
    return api.Call(request).status();
  }

  // Both indexes, against the tracks themselves.
  static void ExpectIndexesAreTrue(const TestServer& server) {
    std::set<int64_t> expected;
    for (const v1::Track& track : server.List()) {
      if (track.artist() == "artist 1") expected.insert(track.id());
    }
    v1::SimilarRequest similar;
    similar.add_seeds()->set_track_id(1);
    similar.set_k(1000);
    similar.mutable_filter()->mutable_include()->add_artists("artist 1");
    const v1::SimilarResponse neighbours = Must(server.api().Call(similar));
    std::set<int64_t> found;
    for (const v1::Neighbour& neighbour : neighbours.neighbours())
      found.insert(neighbour.track().id());
    EXPECT_EQ(found, expected);
    EXPECT_EQ(server.Cli({"--json", "list", "artist", "1"}).Lines().size(), expected.size());
  }

  TempFolder folder_;
  const std::string database_ = folder_.Write("library.db", Contents(FrozenPath("library-2.db")));
};

TEST_F(SavedIndexTest, KillsDuringWritesAndSavesLeaveNoIndexThatMisleads) {
  const int kills = std::getenv("AKIN_SOAK") == nullptr ? 5 : 200;
  Random random(1);
  for (int round = 0; round < kills; ++round) {
    TestServer server(database_);
    ExpectIndexesAreTrue(server);
    EXPECT_FALSE(Holds(server.process().Log(), "is built again"));
    const std::jthread writer([&, edits = Random(round, 1)]() mutable {
      while (EditSome(server.api(), edits).ok()) {
      }
    });
    // It saves once a second under so many edits.
    std::this_thread::sleep_for(std::chrono::milliseconds(random.Below(1500)));
    server.process().Stop(SIGKILL);
  }
  const std::string index = database_ + "-index/default.index";
  EXPECT_EQ(std::filesystem::status(index).permissions(), std::filesystem::perms(kPrivateMode));
  std::filesystem::resize_file(index, std::filesystem::file_size(index) / 2);
  ExpectIndexesAreTrue(TestServer(database_));
}

TEST_F(SavedIndexTest, ARestoreLeavesNothingOfTheLaterEdits) {
  const TestServer server(database_);
  Random random(1);
  Must(EditSome(server.api(), random));
  server.Cli({"backup", folder_ / "backup.db"});
  const std::string revision = Must(server.api().Call(v1::GetInfoRequest())).revision();
  for (int i = 0; i < 10; ++i) Must(EditSome(server.api(), random));
  ExpectIndexesAreTrue(server);
  EXPECT_NE(Must(server.api().Call(v1::GetInfoRequest())).revision(), revision);
  EXPECT_EQ(server.Cli({"restore", "--replace", folder_ / "backup.db"}).exit_status, 0);
  ExpectIndexesAreTrue(server);
}

TEST_F(SavedIndexTest, ASampleIsTheSameEachTimeAndOnlyThoseWhoAskAreToldOfProgress) {
  const TestServer server(database_);
  v1::ListTracksRequest list;
  list.set_one_in(10);
  list.set_page_size(1000);
  const v1::ListTracksResponse sample = Must(server.api().Call(list));
  EXPECT_NEAR(sample.tracks_size(), kTracks / 10.0, 50);
  EXPECT_EQ(Must(server.api().Call(list)).SerializeAsString(), sample.SerializeAsString());

  for (const bool with_progress : {false, true}) {
    v1::FindDuplicatesRequest request;
    request.set_with_progress(with_progress);
    std::vector<int> percents;
    Must(server.api().Call(request, [&](const v1::TrackList& group) {
      if (group.tracks().empty()) percents.push_back(group.percent_done());
    }));
    EXPECT_EQ(percents.empty(), !with_progress);
    EXPECT_TRUE(std::ranges::is_sorted(percents));
  }
}

}  // namespace
}  // namespace akin
