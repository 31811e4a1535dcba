#include "models/training/evaluation/neighbour_scores.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace akin {
namespace {

constexpr size_t kFirstPage = 10;

void ScoreHubness(const NeighbourLists& lists, NeighbourScores& scores) {
  std::vector<double> counts(lists.size());
  for (const std::vector<size_t>& list : lists) {
    for (size_t rank = 0; rank < std::min(kFirstPage, list.size()); ++rank) ++counts[list[rank]];
  }
  const double size = counts.size();
  const double mean = std::accumulate(counts.begin(), counts.end(), 0.0) / size;
  double second = 0;
  double third = 0;
  for (const double count : counts) {
    second += std::pow(count - mean, 2) / size;
    third += std::pow(count - mean, 3) / size;
  }
  scores.occurrence_skewness = second > 0 ? third / std::pow(second, 1.5) : 0;
  scores.largest_hub_share = std::ranges::max(counts) / size;
  scores.orphan_share = std::ranges::count(counts, 0.0) / size;
}

}  // namespace

NeighbourScores ScoreNeighbours(const Dataset& dataset, const NeighbourLists& lists,
                                Split queries) {
  NeighbourScores scores;
  scores.confusion.assign(dataset.genres.size(), std::vector<size_t>(dataset.genres.size()));
  std::vector<double> precisions;
  for (size_t query = 0; query < lists.size(); ++query) {
    const LabelledFile& file = dataset.files[query];
    if (!IsAmong(file.split, queries) || lists[query].empty()) continue;
    std::vector<size_t> genres;
    for (const size_t neighbour : lists[query]) genres.push_back(dataset.files[neighbour].genre);
    const auto first = [&](size_t k) {
      return std::span<const size_t>(genres).first(std::min(k, genres.size()));
    };
    precisions.push_back(static_cast<double>(std::ranges::count(first(kFirstPage), file.genre)) /
                         first(kFirstPage).size());
    for (size_t k = 1; k <= kMaxVoters; ++k) {
      const size_t answer = genres[CountVotes(first(k)).front().first_voter];
      scores.accuracy_by_k[k - 1] += answer == file.genre ? 1 : 0;
      if (k == kMaxVoters) ++scores.confusion[file.genre][answer];
    }
  }
  scores.query_count = precisions.size();
  scores.precision_at_10 = BootstrapMean(precisions);
  for (double& accuracy : scores.accuracy_by_k) accuracy /= std::max<size_t>(scores.query_count, 1);
  ScoreHubness(lists, scores);
  return scores;
}

}  // namespace akin
