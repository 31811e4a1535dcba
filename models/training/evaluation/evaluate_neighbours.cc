#include "models/training/evaluation/evaluate_neighbours.h"

#include <algorithm>
#include <functional>
#include <tuple>

#include "common/text.h"
#include "models/math/kernels.h"
#include "models/math/random.h"
#include "storage/search/ranker.h"

namespace akin {
namespace {

using Distance = std::function<float(size_t, size_t)>;

// Drops the files that fail from `dataset`, and fills in missing artists from the files' tags.
std::vector<HeardFile> HearAll(const Analyser& analyser, ThreadPool& pool, Dataset& dataset) {
  std::vector<std::filesystem::path> paths(dataset.files.size());
  std::ranges::transform(dataset.files, paths.begin(), &LabelledFile::path);
  std::vector<std::optional<HeardFile>> results = HearFiles(paths, analyser, pool);
  std::vector<LabelledFile> files;
  std::vector<HeardFile> heard;
  for (size_t i = 0; i < results.size(); ++i) {
    LabelledFile& file = dataset.files[i];
    std::optional<HeardFile>& result = results[i];
    if (!result) continue;
    if (file.artist.empty()) file.artist = FoldArtist(result->artist_tag);
    files.push_back(std::move(file));
    heard.push_back(*std::move(result));
  }
  dataset.files = std::move(files);
  return heard;
}

// Who may be whose neighbour, and how each system orders them.
class Contest {
 public:
  Contest(const Dataset& dataset, const std::vector<HeardFile>& heard, bool artist_filter,
          ThreadPool& pool)
      : dataset_(dataset), heard_(heard), artist_filter_(artist_filter), pool_(pool) {}

  // A baseline.
  NeighbourLists Rank(const Distance& distance) const {
    NeighbourLists lists(heard_.size());
    pool_.ForEach(heard_.size(), [&](size_t query) {
      std::vector<std::tuple<float, uint64_t, size_t>> candidates;
      for (size_t other = 0; other < heard_.size(); ++other) {
        if (MayPair(query, other))
          candidates.emplace_back(distance(query, other), heard_[other].recording, other);
      }
      std::ranges::make_heap(candidates, std::greater());
      for (; !candidates.empty() && lists[query].size() < kMaxVoters; candidates.pop_back()) {
        std::ranges::pop_heap(candidates, std::greater());
        const size_t other = std::get<2>(candidates.back());
        if (!AreCopies(query, other)) lists[query].push_back(other);
      }
    });
    return lists;
  }

  // A model, as a server with these files would. A file's number is its id.
  NeighbourLists Rank(Role role, const DescriptorSpace& space) const {
    DescriptorIndex index(space);
    index.Update([&](DescriptorIndex::Draft& draft) {
      for (TrackId id = 0; id < std::ssize(heard_); ++id) {
        draft.Put({.id = id, .recording = heard_[id].recording},
                  space.Encode(heard_[id].analysis.descriptors.at(role)));
      }
    });
    NeighbourLists lists(heard_.size());
    pool_.ForEach(heard_.size(), [&](size_t query) {
      const SearchRequest request{
          {{heard_[query].analysis.descriptors.at(role), heard_[query].recording}},
          {},
          kMaxVoters,
          [&](const Facets& track) { return MayPair(query, track.id); }};
      const auto matches = RankNeighbours(index, request, {[&](TrackId id) {
                                            return AreCopies(query, id)
                                                       ? std::vector<float>()
                                                       : heard_[id].analysis.descriptors.at(role);
                                          }});
      for (const Match& match : matches.value()) lists[query].push_back(match.track.id);
    });
    return lists;
  }

 private:
  bool MayPair(size_t query, size_t other) const {
    const std::string& artist = dataset_.files[query].artist;
    return heard_[other].recording != heard_[query].recording &&
           !(artist_filter_ && !artist.empty() && dataset_.files[other].artist == artist);
  }
  // Too slow to ask of every pair.
  bool AreCopies(size_t a, size_t b) const {
    return heard_[a].analysis.fingerprint.Matches(heard_[b].analysis.fingerprint);
  }

  const Dataset& dataset_;
  const std::vector<HeardFile>& heard_;
  const bool artist_filter_;
  ThreadPool& pool_;
};

// A row for each file: the mean of its vectors, at unit length.
absl::StatusOr<Matrix> DirectionsOf(const Dataset& dataset, const OutsideSystem& system) {
  Matrix directions;
  for (const LabelledFile& file : dataset.files) {
    const auto found = system.vectors.find(file.path);
    if (found == system.vectors.end()) {
      return InvalidArgument(system.name, " has no vector of ", file.path.string());
    }
    std::vector<float> mean = ColumnMeans(found->second.vectors);
    ScaleToUnitLength(mean);
    directions.AppendRow(mean);
  }
  return directions;
}

}  // namespace

absl::StatusOr<NeighbourReport> EvaluateNeighbours(Dataset dataset, const ModelFiles& models,
                                                   const std::vector<OutsideSystem>& outside,
                                                   const NeighbourProtocol& protocol,
                                                   ThreadPool& pool) {
  if (protocol.queries != Split::kNone &&
      std::ranges::count(dataset.files, protocol.queries, &LabelledFile::split) == 0) {
    return InvalidArgument("no row of the labels is in the split chosen for the queries");
  }
  AKIN_ASSIGN_OR_RETURN(const auto analyser, Analyser::Create(models));
  const std::vector<HeardFile> heard = HearAll(*analyser, pool, dataset);
  if (heard.size() < 2) return FailedPrecondition("fewer than two files can be heard");

  std::vector<const HeardFile*> queries;
  for (size_t i = 0; i < heard.size(); ++i) {
    if (IsAmong(dataset.files[i].split, protocol.queries)) queries.push_back(&heard[i]);
  }
  NeighbourReport report{dataset.genres, heard.size(), {}, CountFamiliar(queries, models, pool)};
  const Contest contest(dataset, heard, protocol.artist_filter, pool);
  const auto score = [&](const std::string& name, const NeighbourLists& lists) {
    report.systems.emplace_back(name, ScoreNeighbours(dataset, lists, protocol.queries));
  };
  score("random", contest.Rank([](size_t a, size_t b) { return Random(a, b).Uniform(); }));
  if (report.systems.front().second.query_count == 0) {
    return FailedPrecondition("no query has a neighbour by another artist; try --no-artist-filter");
  }
  score("mvg-mfcc", contest.Rank([&](size_t a, size_t b) {
    return SymmetricDivergence(heard[a].gaussian, heard[b].gaussian);
  }));
  for (const OutsideSystem& system : outside) {
    AKIN_ASSIGN_OR_RETURN(const Matrix directions, DirectionsOf(dataset, system));
    score(system.name, contest.Rank([&](size_t a, size_t b) {
      return -Dot(directions.row(a), directions.row(b));
    }));
  }
  for (const auto& [role, model] : analyser->models()) {
    // To rank by predicted genres and then score by genres would say little.
    if (role != Role::kGenreHead) score(RoleName(role), contest.Rank(role, model.space));
  }
  return report;
}

}  // namespace akin
