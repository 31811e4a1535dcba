#include <fcntl.h>

#include <atomic>
#include <numeric>
#include <thread>

#include "common/parallel.h"
#include "models/math/kernels.h"
#include "models/math/random.h"
#include "storage/sqlite/sqlite.h"
#include "tests/benchmarks/benchmarks.h"
#include "tests/benchmarks/large_library.h"

namespace akin {
namespace {

AKIN_VECTOR_LOOPS uint64_t ReadOnce(const std::vector<uint64_t>& words) {
  return std::accumulate(words.begin(), words.end(), uint64_t{0});
}

// On one thread, as a query runs.
double ReadingMs(size_t bytes) {
  const std::vector<uint64_t> words(bytes / 8, 1);
  return MedianMilliseconds(21, [&] {
    if (ReadOnce(words) != words.size()) std::abort();
  });
}

// One library, and its server.
class SearchBench {
 public:
  SearchBench(Bench& bench, const Analyser& analyser, const std::vector<Analysis>& real,
              size_t size)
      : bench_(bench), analyser_(analyser), size_(size), has_targets_(size == 1'000'000) {
    WriteLargeLibrary(database_, analyser, real, size);
  }

  void Run() {
    std::vector<TrackId> seeds(200);
    for (TrackId& seed : seeds) seed = AnyId();
    const auto exact = NearestWithoutQuantising(database_, Space(Role::kDefault), seeds);
    {
      const UniqueFd file = Must(OpenForReading(database_));
      fsync(file.get());
      posix_fadvise(file.get(), 0, 0, POSIX_FADV_DONTNEED);
    }
    for (const char* when : {"ready, from a cold disk", "ready, on a restart"}) {
      server_.reset();
      Report(when, Milliseconds([&] { server_.emplace(database_); }) / 1000, "s", "<= 10 s");
    }
    size_t hits = 0;
    for (size_t q = 0; q < seeds.size(); ++q) {
      const v1::SimilarResponse answer = Must(server_->api().Call(QueryOf(seeds[q])));
      for (const auto& found : answer.neighbours())
        hits += std::ranges::count(exact[q], found.track().id());
    }
    Report("recall at 10", hits / (10.0 * seeds.size()), "", ">= 0.99");
    MeasureQueries();
    Report("peak resident memory", server_->process().Status("VmHWM") / 1024.0, "MiB",
           "< 1024 MiB");
    MeasureWrites();
    MeasureOtherQuestions();
  }

 private:
  const DescriptorSpace& Space(Role role) const { return analyser_.models().at(role).space; }
  // Of the first half, from which nothing is removed.
  TrackId AnyId() const { return 1 + Random(++draws_).Below(size_ / 2); }

  static v1::SimilarRequest QueryOf(TrackId id) {
    v1::SimilarRequest request;
    request.add_seeds()->set_track_id(id);
    return request;
  }

  void Ask(v1::SimilarRequest request = {}) const {
    request.add_seeds()->set_track_id(AnyId());
    Must(server_->api().Call(request));
  }

  void Report(const std::string& work, double figure, const std::string& unit,
              const std::string& target = "", const std::string& against = "",
              std::optional<double> other = std::nullopt) {
    bench_.Report(absl::StrCat(size_, ": ", work), figure, unit, against, other,
                  has_targets_ ? target : "");
  }

  std::optional<double> Faiss(const char* metric, Role role) const {
    if (!has_targets_) return std::nullopt;
    return bench_.AskPeer(
        {"faiss", metric, absl::StrCat(size_), absl::StrCat(Space(role).dimensions())});
  }

  // Of queries one after another while `work` runs.
  std::vector<double> TimesDuring(const std::function<void()>& work) const {
    std::vector<double> times;
    std::jthread asker([&](const std::stop_token& stop) {
      do times.push_back(Milliseconds([&] { Ask(); }));
      while (!stop.stop_requested());
    });
    work();
    asker.request_stop();
    asker.join();
    return times;
  }

  void MeasureQueries() {
    const std::vector<double> idle =
        TimesDuring([] { std::this_thread::sleep_for(std::chrono::seconds(6)); });
    idle_p99_ms_ = Quantile(idle, 0.99);
    const double median = Quantile(idle, 0.5);
    Report("similar", median, "ms", "<= 1.5", "reading the codes",
           ReadingMs(size_ * Space(Role::kDefault).dimensions()));
    if (const auto faiss = Faiss("l2", Role::kDefault))
      Report("similar", median, "ms", "<= 0.333", "Faiss IndexFlatL2", faiss);
    constexpr size_t kClients = 32;
    constexpr size_t kQueriesEach = 30;
    const double ms = Milliseconds([&] {
      ThreadPool(kClients).ForEach(kClients, [&](size_t /*client*/) {
        for (size_t i = 0; i < kQueriesEach; ++i) Ask();
      });
    });
    Report("32 at once", 1000 * kClients * kQueriesEach / ms, "/s", ">= 3", "one at a time",
           1000 * idle.size() / std::accumulate(idle.begin(), idle.end(), 0.0));
  }

  void MeasureWrites() {
    const std::string files = bench_.MakeFiles("short.mp3", bench_.file_count, 30, kMp3);
    const auto scanning = TimesDuring([&] {
      if (server_->Cli({"add", files}).exit_status != 0)
        throw std::runtime_error("the scan failed");
    });
    Report("99th percentile during a scan", Quantile(scanning, 0.99), "ms", "<= 3", "idle",
           idle_p99_ms_);

    v1::AddRequest::Header header;
    int copies = 0;
    Report("adding known audio",
           MedianMilliseconds(21,
                              [&] {
                                header.mutable_source()->set_uri(absl::StrCat("copy:", ++copies));
                                Must(server_->api().Upload(header, files + "/0.mp3"));
                              }),
           "ms");

    // Removing a track of the reference sample changes every track's statistics.
    const auto database = Must(Database::Open(database_));
    const std::vector<TrackId> sampled = Must(database->QueryAll(
        "SELECT id FROM tracks WHERE recording >= 0 AND +id > ? ORDER BY recording LIMIT 12",
        {size_ / 2}, [](SqlRow& row) { return row.Int(); }));
    size_t removed = 0;
    double refresh_ms = 0;
    const auto refreshing = TimesDuring([&] {
      refresh_ms = MedianMilliseconds(11, [&] {
        v1::DeleteTracksRequest request;
        request.add_ids(sampled.at(removed++));
        Must(server_->api().Call(request));
      });
    });
    Report("refreshing hub statistics", refresh_ms, "ms");
    Report("slowest query meanwhile", Quantile(refreshing, 1), "ms");
  }

  void MeasureOtherQuestions() {
    v1::SimilarRequest filtered;
    filtered.mutable_filter()->mutable_include()->add_genres("Genre 3");
    Report("similar in one genre", MedianMilliseconds(21, [&] { Ask(filtered); }), "ms");
    filtered.mutable_filter()->mutable_include()->add_artists("Artist 3");
    Report("similar by one artist", MedianMilliseconds(21, [&] { Ask(filtered); }), "ms");
    Report("playlist of 25",
           MedianMilliseconds(21,
                              [&] {
                                v1::PlaylistRequest request;
                                *request.mutable_query() = QueryOf(AnyId());
                                Must(server_->api().Call(request));
                              }),
           "ms");
    double duplicates_ms = 0;
    const auto meanwhile = TimesDuring([&] {
      duplicates_ms = Milliseconds([&] {
        Must(server_->api().Call(v1::FindDuplicatesRequest(), [](const v1::TrackList&) {}));
      });
    });
    Report("duplicates", duplicates_ms / 1000, "s");
    Report("slowest query meanwhile", Quantile(meanwhile, 1), "ms");

    v1::SimilarRequest mcrbm;
    mcrbm.set_kind(v1::DESCRIPTOR_MCRBM);
    Report("loading the mcrbm index", Milliseconds([&] { Ask(mcrbm); }) / 1000, "s");
    const double ms = MedianMilliseconds(31, [&] { Ask(mcrbm); });
    Report("similar by mcrbm", ms, "ms", "<= 0.125", "Faiss flat L1", Faiss("l1", Role::kMcRbm));
  }

  Bench& bench_;
  const Analyser& analyser_;
  const size_t size_;
  const bool has_targets_;
  const TempFolder folder_;
  const std::string database_ = folder_ / "library.db";
  std::optional<TestServer> server_;
  mutable std::atomic<uint64_t> draws_ = 0;
  double idle_p99_ms_ = 0;
};

}  // namespace

void MeasureSearch(Bench& bench) {
  const auto analyser = Must(Analyser::Create(Must(WithShippedModels({}))));
  const std::vector<Analysis> real = AnalyseAll(*analyser, bench.clips);
  for (const size_t size : bench.library_sizes) SearchBench(bench, *analyser, real, size).Run();
}

}  // namespace akin
