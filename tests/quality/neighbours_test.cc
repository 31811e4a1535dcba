#include <csignal>
#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"
#include "common/parallel.h"
#include "models/evaluation/neighbour_scores.h"
#include "models/math/random.h"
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

TEST_F(NeighbourQualityTest, Gtzan) {
  const Dataset dataset = Must(Dataset::Read({LabelsOf("gtzan6")}));
  std::optional<TestServer> server(std::in_place, folder_ / "by-genre.db");
  const std::vector<int64_t> ids = AddAll(*server, dataset, false);
  const NeighbourLists lists = AskAll(*server, ids, v1::DESCRIPTOR_MCRBM);
  EXPECT_GE(Report("mcrbm", dataset, lists).precision_at_10.mean, 0.58);

  server->process().Stop(SIGTERM);
  server.emplace(folder_ / "by-genre.db");
  EXPECT_TRUE(AskAll(*server, ids, v1::DESCRIPTOR_MCRBM) == lists);

  server.emplace(folder_ / "shuffled.db");
  // Asking early makes the index grow track by track instead of loading at the end.
  v1::SimilarToAudioRequest::Header early;
  early.mutable_query()->set_kind(v1::DESCRIPTOR_MCRBM);
  Must(server->api().Upload(early, dataset.files.front().path));
  const NeighbourLists shuffled =
      AskAll(*server, AddAll(*server, dataset, true), v1::DESCRIPTOR_MCRBM);
  EXPECT_TRUE(shuffled == lists);
}

TEST_F(NeighbourQualityTest, HomburgAndTheEvaluatorAgrees) {
  const Dataset dataset = Must(Dataset::Read({LabelsOf("homburg3")}));
  const TestServer server(folder_ / "library.db");
  const std::vector<int64_t> ids = AddAll(server, dataset, false);
  const double mcrbm =
      Report("mcrbm", dataset, AskAll(server, ids, v1::DESCRIPTOR_MCRBM)).precision_at_10.mean;
  EXPECT_GE(mcrbm, 0.55);

  const auto offline = nlohmann::json::parse(
      Execute({"akin-train", "evaluate", LabelsOf("homburg3"), "--json"}).out);
  EXPECT_NEAR(offline["systems"]["mcrbm"]["precisionAt10"]["mean"], mcrbm, 0.005);
}

}  // namespace
}  // namespace akin
