#include "tests/benchmarks/web.h"

#include <httplib.h>

#include <atomic>

#include "common/json.h"
#include "common/parallel.h"
#include "tests/benchmarks/large_library.h"

namespace akin {
namespace {

class WebClient {
 public:
  explicit WebClient(const std::string& address) : client_("http://" + address) {
    client_.set_keep_alive(true);
    client_.set_tcp_nodelay(true);
  }

  // `rest` has the request's other fields, each after a comma.
  bool AskSimilar(TrackId seed, const std::string& rest = "") {
    const httplib::Result answer =
        client_.Post("/v1/Similar", absl::StrCat(R"({"seeds":[{"trackId":)", seed, "}]", rest, "}"),
                     "application/json");
    return answer && answer->status == 200;
  }

 private:
  httplib::Client client_;
};

}  // namespace

void MeasureWeb(Bench& bench, TestServer& server, size_t size, const std::string& folder) {
  const std::string address = server.process().AwaitLine("HTTP on ");
  WebClient web(address);
  Random random(1);
  const auto compare = [&](const std::string& work, v1::SimilarRequest request, int runs,
                           const std::string& target) {
    const std::string rest = request.has_filter() ? ",\"filter\":" + ToJson(request.filter()) : "";
    request.add_seeds();
    const double grpc_ms = MedianMilliseconds(runs, [&] {
      request.mutable_seeds(0)->set_track_id(1 + random.Below(size));
      Must(server.api().Call(request));
    });
    const double http_ms = MedianMilliseconds(runs, [&] {
      if (!web.AskSimilar(1 + random.Below(size), rest)) throw std::runtime_error("HTTP failed");
    });
    bench.Report(absl::StrCat(size, ": ", work, " over HTTP"), http_ms, "ms", "gRPC", grpc_ms,
                 target);
  };
  compare("similar", {}, 2000, "0.5 ms more");
  for (const size_t count : {10'000, 100'000}) {
    v1::SimilarRequest by_ids;
    v1::SimilarRequest by_uris;
    for (size_t i = 0; i < count; ++i) {
      const TrackId id = 1 + random.Below(size);
      by_ids.mutable_filter()->mutable_include()->mutable_listed()->add_ids(id);
      by_uris.mutable_filter()->mutable_include()->mutable_listed()->add_uris(
          MadeUpTrack(id, folder).source.uri);
    }
    compare(absl::StrCat("similar among ", count, " ids"), by_ids, 51,
            count == 10'000 ? "<= 10 ms" : "");
    compare(absl::StrCat("similar among ", count, " URIs"), by_uris, 11, "");
  }

  constexpr size_t kConnections = 64;
  constexpr auto kLoadTime = std::chrono::seconds(60);
  if (size != std::ranges::max(bench.library_sizes)) return;
  std::atomic<int> answers = 0;
  std::atomic<int> errors = 0;
  const auto end = std::chrono::steady_clock::now() + kLoadTime;
  ThreadPool(kConnections).ForEach(kConnections, [&](size_t number) {
    WebClient own(address);
    for (Random seeds(number); std::chrono::steady_clock::now() < end;)
      ++(own.AskSimilar(1 + seeds.Below(size)) ? answers : errors);
  });
  bench.Report(absl::StrCat(size, ": similar from 64 HTTP connections"),
               static_cast<double>(answers) / kLoadTime.count(), "/s");
  bench.Report(absl::StrCat(size, ": errors among those"), errors, "", "", {}, "0");
}

}  // namespace akin
