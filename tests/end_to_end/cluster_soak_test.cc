// Short by default. `./run soak cluster` sets AKIN_SOAK for the long run, on real music if it has
// any.

#include <atomic>
#include <csignal>
#include <set>
#include <thread>

#include "absl/strings/str_format.h"
#include "absl/synchronization/mutex.h"
#include "models/math/random.h"
#include "tests/support/cluster.h"

namespace akin {
namespace {

// Three servers. Each writer has URIs of its own, and asks any server about each write at once.
class ClusterSoakTest : public ClusterTest {
 protected:
  static constexpr size_t kWriters = 3;

  // A call that was cut off may or may not have taken effect. An empty artist stands for no track.
  using PossibleArtists = std::map<std::string, std::set<std::string>>;

  void Start(const TestPostgres* standby) {
    standby_ = standby;
    const char* data = is_long_ ? std::getenv("AKIN_DATA") : nullptr;
    for (int seed = 0; seed < (is_long_ ? 100 : 6); ++seed)
      songs_.push_back(data == nullptr ? Song(seed)
                                       : absl::StrFormat("%s/gtzan6/pop/pop.%05d.ogg", data, seed));
    for (size_t i = 0; i < 3; ++i) Replace(i);
    seed_ = ServerAt(0)->Add(songs_[0]).id();
    for (size_t i = 0; i < kWriters; ++i) {
      writers_.emplace_back([this, i](const std::stop_token& stop) {
        for (Random random(i); !stop.stop_requested();) {
          const absl::Status status = WriteAndAsk(i, random);
          EXPECT_TRUE(status.ok() || absl::IsUnavailable(status)) << status;
          if (!status.ok()) std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
      });
    }
  }

  std::shared_ptr<TestServer> ServerAt(size_t i) {
    const absl::MutexLock lock(&mutex_);
    return servers_[i];
  }

  void Replace(size_t i) {
    if (const auto old = ServerAt(i)) old->process().Stop(SIGKILL);
    const auto server = NewServer(standby_);
    const absl::MutexLock lock(&mutex_);
    servers_[i] = server;
  }

  absl::Status Write(const Connection& api, const std::string& uri, const std::string& artist,
                     Random& random) const {
    if (artist.empty()) {
      v1::DeleteSourcesRequest request;
      request.add_uris(uri);
      return api.Call(request).status();
    }
    v1::AddRequest::Header header;
    header.mutable_source()->set_uri(uri);
    header.mutable_tags()->set_artist(artist);
    return api.Upload(header, songs_[random.Below(songs_.size())]).status();
  }

  absl::Status WriteAndAsk(size_t writer, Random& random) {
    const std::string uri =
        absl::StrCat("test:", writer, "/", random.Below(is_long_ ? 1000 : 10), ".");
    const std::string artist = random.Chance(0.2) ? "" : absl::StrCat(random.Next());
    std::set<std::string>& possible =
        possible_[writer].try_emplace(uri, std::set<std::string>{""}).first->second;
    possible.insert(artist);
    AKIN_RETURN_IF_ERROR(Write(ServerAt(random.Below(3))->api(), uri, artist, random));
    possible = {artist};
    ++acknowledged_;

    // The filters go by what the indexes hold.
    v1::SimilarRequest similar;
    similar.add_seeds()->set_track_id(seed_);
    v1::Criteria& wanted = *similar.mutable_filter()->mutable_include();
    artist.empty() ? wanted.add_uri_prefixes(uri) : wanted.add_artists(artist);
    AKIN_ASSIGN_OR_RETURN(const auto neighbours, ServerAt(random.Below(3))->api().Call(similar));
    EXPECT_EQ(neighbours.neighbours_size(), artist.empty() ? 0 : 1) << uri;
    v1::ListTracksRequest list;
    *list.mutable_filter() = similar.filter();
    AKIN_ASSIGN_OR_RETURN(const auto listed, ServerAt(random.Below(3))->api().Call(list));
    EXPECT_EQ(listed.tracks_size(), artist.empty() ? 0 : 1) << uri;
    return absl::OkStatus();
  }

  void AwaitWrites() {
    const int before = acknowledged_;
    Await([&] { return acknowledged_ > before + 10; });
  }

  void ExpectNothingLostAndEqualIndexes() {
    writers_.clear();
    std::map<std::string, std::string> artists;
    for (const v1::Track& track : ServerAt(0)->List()) artists[track.uri()] = track.artist();
    for (const PossibleArtists& own : possible_) {
      for (const auto& [uri, possible] : own) EXPECT_TRUE(possible.contains(artists[uri])) << uri;
    }
    const TestServer fresh(postgres_.Uri(standby_), {"--cache", folder_ / "fresh"});
    for (const v1::Track& track : fresh.List()) {
      v1::SimilarRequest similar;
      similar.add_seeds()->set_track_id(track.id());
      const std::string expected = Must(fresh.api().Call(similar)).SerializeAsString();
      for (size_t i = 0; i < 3; ++i)
        ASSERT_EQ(Must(ServerAt(i)->api().Call(similar)).SerializeAsString(), expected);
    }
    EXPECT_EQ(fresh.Cli({"check"}).exit_status, 0);
    std::cout << acknowledged_ << " acknowledged writes, " << fresh.List().size() << " tracks\n";
  }

  const bool is_long_ = std::getenv("AKIN_SOAK") != nullptr;
  const TestPostgres* standby_ = nullptr;
  std::vector<std::string> songs_;
  int64_t seed_ = 0;
  absl::Mutex mutex_;
  std::array<std::shared_ptr<TestServer>, 3> servers_ ABSL_GUARDED_BY(mutex_);
  std::array<PossibleArtists, kWriters> possible_;
  std::atomic<int> acknowledged_ = 0;
  std::vector<std::jthread> writers_;
};

TEST_F(ClusterSoakTest, KillsAndCrashesLoseNothingAndLeaveNoStaleAnswer) {
  Start(nullptr);
  Random random(1);
  const auto started = std::chrono::steady_clock::now();
  for (int fault = 1; fault <= (is_long_ ? 100 : 6); ++fault) {
    AwaitWrites();
    if (is_long_) std::this_thread::sleep_until(started + fault * std::chrono::seconds(6));
    if (fault % 2 == 0) {
      Replace(random.Below(3));
    } else {
      postgres_.Crash();
      postgres_.Start();
    }
  }
  AwaitWrites();
  ExpectNothingLostAndEqualIndexes();
}

TEST_F(ClusterSoakTest, APromotedSynchronousStandbyHasEveryAcknowledgedWrite) {
  const TestPostgres standby(&postgres_);
  Start(&standby);
  for (int round = 0; round < (is_long_ ? 100 : 1); ++round) AwaitWrites();
  postgres_.Crash();
  standby.Sql("SELECT pg_promote()");
  for (int round = 0; round < (is_long_ ? 100 : 1); ++round) AwaitWrites();
  ExpectNothingLostAndEqualIndexes();
}

}  // namespace
}  // namespace akin
