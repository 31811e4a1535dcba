// Short by default. `./run soak` sets AKIN_SOAK for the long runs, on real music if it has any.

#include <atomic>
#include <csignal>
#include <set>
#include <thread>

#include "common/audio_files.h"
#include "common/parallel.h"
#include "models/math/random.h"
#include "tests/support/programs.h"
#include "tests/support/synthetic_audio.h"

namespace akin {
namespace {

using Clock = std::chrono::steady_clock;

class SoakTest : public testing::Test {
 protected:
  SoakTest() {
    if (const char* data = std::getenv("AKIN_DATA"); data != nullptr && is_long_) {
      const auto files = Must(FindAudioFiles({std::string(data) + "/gtzan6"}, [](auto&&...) {}));
      for (size_t i = 0; i < files.size(); i += 3) songs_.push_back(files[i]);
    }
    for (int seed = 0; songs_.size() < (is_long_ ? 200 : 24); ++seed) {
      songs_.push_back(folder_.Write(absl::StrCat(seed, ".wav"),
                                     Wav({Music(static_cast<Style>(seed % 3), seed, 2)})));
    }
  }

  absl::StatusOr<int64_t> Add(const Connection& api, const std::string& uri, size_t song) const {
    v1::AddRequest::Header header;
    header.mutable_source()->set_uri(uri);
    header.mutable_tags()->set_title(absl::StrCat(song));
    AKIN_ASSIGN_OR_RETURN(const v1::AddResponse response, api.Upload(header, songs_[song]));
    return response.tracks(0).id();
  }

  static absl::Status Remove(const Connection& api, int64_t id) {
    v1::DeleteTracksRequest request;
    request.add_ids(id);
    return api.Call(request).status();
  }

  const bool is_long_ = std::getenv("AKIN_SOAK") != nullptr;
  TempFolder folder_;
  const std::string database_ = folder_ / "library.db";
  std::vector<std::string> songs_;
};

// What a writer knows of one URI. A call that was cut off may or may not have taken effect.
struct Promise {
  int64_t id = 0;
  std::set<std::string> possible_titles;  // An empty one stands for no track.
};

TEST_F(SoakTest, KillsDuringWritesLoseNothingAcknowledged) {
  constexpr size_t kWriters = 4;
  const int kills = is_long_ ? 200 : 8;
  std::array<std::map<std::string, Promise>, kWriters> promises;
  std::atomic<int> acknowledged = 0;

  const auto write = [&](const Connection& api, size_t writer, Random random) {
    for (absl::Status status; status.ok();) {
      const std::string uri = absl::StrCat("test:", writer, "/", random.Below(200));
      Promise& promise = promises[writer].try_emplace(uri, Promise{0, {""}}).first->second;
      const bool removes = promise.id != 0 && random.Chance(0.3);
      // Mostly audio that needs no analysis, so that most of the time goes into writing.
      const size_t song = random.Below(random.Chance(0.97) ? 3 : songs_.size());
      const std::string title = removes ? "" : absl::StrCat(song);
      promise.possible_titles.insert(title);
      if (removes) {
        status = Remove(api, std::exchange(promise.id, 0));
      } else if (const absl::StatusOr<int64_t> id = Add(api, uri, song);
                 (status = id.status()).ok()) {
        EXPECT_TRUE(promise.id == 0 || promise.id == *id);
        promise.id = *id;
      }
      EXPECT_TRUE(status.ok() || absl::IsUnavailable(status)) << status;
      if (status.ok()) promise.possible_titles = {title};
      acknowledged += status.ok() ? 1 : 0;
    }
  };

  for (int round = 0; round <= kills; ++round) {
    TestServer server(database_);
    ASSERT_EQ(Must(server.api().Call(v1::CheckLibraryRequest())).fault_count(), 0);
    std::map<std::string, v1::Track> stored;
    for (const v1::Track& track : server.List()) stored[track.uri()] = track;
    for (auto& own : promises) {
      for (auto& [uri, promise] : own) {
        const v1::Track& track = stored[uri];
        ASSERT_TRUE(promise.possible_titles.contains(track.title()))
            << uri << " after kill " << round;
        ASSERT_TRUE(promise.id == 0 || promise.id == track.id()) << uri;
        promise = {track.id(), {track.title()}};
      }
    }
    if (round == kills) break;
    const int before = acknowledged;
    ThreadPool(kWriters + 1).ForEach(kWriters + 1, [&](size_t writer) {
      Random random(100 * round + writer);
      if (writer < kWriters) return write(server.api(), writer, random);
      Await([&] { return acknowledged > before; });
      std::this_thread::sleep_for(std::chrono::microseconds(random.Below(300'000)));
      server.process().Stop(SIGKILL);
    });
  }
  std::cout << kills << " kills, " << acknowledged << " acknowledged writes\n";
}

TEST_F(SoakTest, ManyClientsGetRightAnswersInFlatMemory) {
  constexpr size_t kClients = 64;
  const auto duration = std::chrono::seconds(is_long_ ? 600 : 6);
  TestServer server(database_);

  // Unlike distance, similarity is the same whatever else is in the library.
  std::vector<int64_t> ids;
  for (size_t song = 0; song < songs_.size(); ++song)
    ids.push_back(Must(Add(server.api(), absl::StrCat("test:", song), song)));
  const auto ask = [](const Connection& api, int64_t id, const std::string& prefix) {
    v1::SimilarRequest request;
    request.add_seeds()->set_track_id(id);
    request.set_k(1000);
    request.mutable_filter()->mutable_include()->add_uri_prefixes(prefix);
    return api.Call(request);
  };
  std::vector<std::vector<double>> similarities(songs_.size(),
                                                std::vector<double>(songs_.size(), 1));
  for (size_t song = 0; song < songs_.size(); ++song) {
    const v1::SimilarResponse answer = Must(ask(server.api(), ids[song], "test:"));
    for (const v1::Neighbour& found : answer.neighbours())
      similarities[song][std::stoi(found.track().title())] = found.similarity();
  }
  for (const int64_t id : ids) Must(Remove(server.api(), id));

  std::atomic<int64_t> calls = 0;
  const Clock::time_point start = Clock::now();
  const auto act = [&](size_t client) -> absl::Status {
    Random random(client);
    const std::string prefix = absl::StrCat("test:", client, "/");
    std::map<int64_t, size_t> own;  // Songs by id.
    for (int step = 0; Clock::now() < start + duration; ++step, ++calls) {
      const auto some = std::next(own.begin(), own.empty() ? 0 : random.Below(own.size()));
      if (own.size() < 2 || (own.size() < 6 && random.Chance(0.2))) {
        const size_t song = random.Below(songs_.size());
        AKIN_ASSIGN_OR_RETURN(const int64_t id,
                              Add(server.api(), absl::StrCat(prefix, step), song));
        EXPECT_TRUE(own.emplace(id, song).second);
      } else if (random.Chance(0.25)) {
        AKIN_RETURN_IF_ERROR(Remove(server.api(), some->first));
        own.erase(some);
      } else {
        AKIN_ASSIGN_OR_RETURN(const v1::SimilarResponse answer,
                              ask(server.api(), some->first, prefix));
        std::map<int64_t, double> expected;
        std::map<int64_t, double> given;
        for (const auto& [id, song] : own) expected[id] = similarities[some->second][song];
        expected.erase(some->first);
        for (const v1::Neighbour& found : answer.neighbours())
          given[found.track().id()] = found.similarity();
        EXPECT_EQ(given, expected);
      }
    }
    return absl::OkStatus();
  };
  std::vector<int64_t> resident_kb;
  ThreadPool(kClients + 1).ForEach(kClients + 1, [&](size_t client) {
    if (client < kClients) {
      EXPECT_EQ(act(client), absl::OkStatus());
      return;
    }
    for (int tenth = 1; tenth <= 10; ++tenth) {
      std::this_thread::sleep_until(start + std::chrono::milliseconds(duration) * tenth / 10);
      resident_kb.push_back(server.process().Status("VmRSS"));
    }
  });
  std::cout << calls << " calls; resident kB at each tenth: " << testing::PrintToString(resident_kb)
            << "\n";
#ifndef AKIN_SANITIZED  // Sanitizers hold on to freed memory.
  // Pools and caches take a few minutes to fill, so the short run can only show a fast leak.
  EXPECT_LT(resident_kb.back(), (is_long_ ? 1.1 : 1.35) * resident_kb[4]);
#endif
  EXPECT_EQ(Must(server.api().Call(v1::CheckLibraryRequest())).fault_count(), 0);
  const Outcome end = server.process().Stop(SIGTERM);
  EXPECT_EQ(end.exit_status, 0);
  EXPECT_EQ(end.err.find("locked"), std::string::npos);
}

}  // namespace
}  // namespace akin
