#include <csignal>
#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"
#include "common/parallel.h"
#include "models/math/random.h"
#include "models/training/evaluation/neighbour_scores.h"
#include "tests/quality/real_music.h"

namespace akin {
namespace {

// Adds the files of a dataset in the given order; gives each file's track id.
std::vector<int64_t> AddAll(const TestServer& server, const Dataset& dataset, bool shuffled) {
  std::vector<size_t> order(dataset.files.size());
  std::iota(order.begin(), order.end(), 0);
  if (shuffled) Random(1).Shuffle(order);
  std::vector<int64_t> ids(order.size());
  ThreadPool(AvailableCores()).ForEach(order.size(), [&](size_t i) {
    const LabelledFile& file = dataset.files[order[i]];
    ids[order[i]] = server.Add(file.path, file.artist, dataset.genres[file.genre]).id();
  });
  return ids;
}

// With the artist filter. The evaluator leaves out a query's own recording, which GTZAN repeats
// only under the same artist.
NeighbourLists AskAll(const TestServer& server, const std::vector<int64_t>& ids,
                      v1::DescriptorKind kind) {
  NeighbourLists lists;
  for (const int64_t id : ids) {
    v1::SimilarRequest request;
    request.add_seeds()->set_track_id(id);
    request.set_k(kMaxVoters);
    request.set_kind(kind);
    request.mutable_filter()->set_exclude_seed_artists(true);
    std::vector<size_t>& list = lists.emplace_back();
    const v1::SimilarResponse response = Must(server.api().Call(request));
    for (const v1::Neighbour& neighbour : response.neighbours()) {
      list.push_back(std::ranges::find(ids, neighbour.track().id()) - ids.begin());
    }
  }
  return lists;
}

NeighbourScores Report(const char* name, const Dataset& dataset, const NeighbourLists& lists,
                       Split queries = Split::kNone) {
  NeighbourScores scores = ScoreNeighbours(dataset, lists, queries);
  const Estimate& precision = scores.precision_at_10;
  absl::PrintF("%s: precision at 10 %.1f (%.1f-%.1f), largest hub %.1f%%, in no list %.1f%%\n",
               name, 100 * precision.mean, 100 * precision.low, 100 * precision.high,
               100 * scores.largest_hub_share, 100 * scores.orphan_share);
  return scores;
}

using NeighbourQualityTest = RealMusicTest;

TEST_F(NeighbourQualityTest, GtzanInAnyOrderAndAfterARestart) {
  const Dataset dataset = Must(Dataset::Read({LabelsOf("gtzan6")}));
  std::optional<TestServer> server(std::in_place, folder_ / "by-genre.db");
  const std::vector<int64_t> ids = AddAll(*server, dataset, false);
  const auto ask_both = [&](const std::vector<int64_t>& tracks) {
    return std::pair(AskAll(*server, tracks, v1::DESCRIPTOR_MCRBM),
                     AskAll(*server, tracks, v1::DESCRIPTOR_DEFAULT));
  };
  const auto lists = ask_both(ids);
  EXPECT_GE(Report("mcrbm", dataset, lists.first).precision_at_10.mean, 0.58);
  const NeighbourScores scores = Report("default", dataset, lists.second);
  EXPECT_GE(scores.precision_at_10.mean, 0.81);
  EXPECT_LE(scores.largest_hub_share, 0.06);
  EXPECT_LE(scores.orphan_share, 0.02);
  EXPECT_GE(Report("default, test rows", dataset, lists.second, Split::kTest).precision_at_10.mean,
            0.80);

  server->process().Stop(SIGTERM);
  server.emplace(folder_ / "by-genre.db");
  EXPECT_TRUE(ask_both(ids) == lists);

  server.emplace(folder_ / "shuffled.db");
  // Asking early makes the indexes grow track by track instead of loading at the end.
  for (const v1::DescriptorKind kind : {v1::DESCRIPTOR_MCRBM, v1::DESCRIPTOR_DEFAULT}) {
    v1::SimilarToAudioRequest::Header early;
    early.mutable_query()->set_kind(kind);
    Must(server->api().Upload(early, dataset.files.front().path));
  }
  EXPECT_TRUE(ask_both(AddAll(*server, dataset, true)) == lists);
}

TEST_F(NeighbourQualityTest, HomburgAndTheEvaluatorAgrees) {
  const Dataset dataset = Must(Dataset::Read({LabelsOf("homburg3")}));
  const TestServer server(folder_ / "library.db");
  const std::vector<int64_t> ids = AddAll(server, dataset, false);
  const auto offline = nlohmann::json::parse(
      Execute({"akin-train", "evaluate", LabelsOf("homburg3"), "--json"}).out);
  for (const auto& [name, kind, floor] : {std::tuple("mcrbm", v1::DESCRIPTOR_MCRBM, 0.55),
                                          {"default", v1::DESCRIPTOR_DEFAULT, 0.755}}) {
    const double precision = Report(name, dataset, AskAll(server, ids, kind)).precision_at_10.mean;
    EXPECT_GE(precision, floor);
    EXPECT_NEAR(offline["systems"][name]["precisionAt10"]["mean"], precision, 0.005);
  }
}

}  // namespace
}  // namespace akin
