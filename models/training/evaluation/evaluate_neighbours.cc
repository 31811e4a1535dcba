#include "models/training/evaluation/evaluate_neighbours.h"

#include <algorithm>
#include <functional>
#include <tuple>

#include "common/progress_bar.h"
#include "common/text.h"
#include "models/audio/decode.h"
#include "models/math/random.h"
#include "models/training/evaluation/gaussian_baseline.h"
#include "storage/search/ranker.h"

namespace akin {
namespace {

struct HeardFile {
  uint64_t recording = 0;
  Fingerprint fingerprint;
  std::string artist_tag;
  std::map<Role, std::vector<float>> descriptors;
  MfccGaussian gaussian;
};

using Distance = std::function<float(size_t, size_t)>;

absl::StatusOr<HeardFile> Hear(const std::filesystem::path& path, const Analyser& analyser) {
  AKIN_ASSIGN_OR_RETURN(const FileSounds recording, HearFile(path, analyser.excerptings()));
  AKIN_ASSIGN_OR_RETURN(const Analysis analysis, analyser.Analyse(recording.sounds));
  return HeardFile{RecordingKey(recording.info.audio_hash, {}), analysis.fingerprint,
                   recording.info.tags[kArtist].text, analysis.descriptors,
                   MfccGaussian::Fit(recording.sounds.at(Excerpting()))};
}

// Drops the files that fail from `dataset`, and fills in missing artists from the files' tags.
std::vector<HeardFile> HearAll(const Analyser& analyser, ThreadPool& pool, Dataset& dataset) {
  ProgressBar progress("analysing", dataset.files.size());
  std::vector<absl::StatusOr<HeardFile>> results(dataset.files.size());
  pool.ForEach(results.size(), [&](size_t i) {
    results[i] = Hear(dataset.files[i].path, analyser);
    progress.Advance();
  });
  std::vector<LabelledFile> files;
  std::vector<HeardFile> heard;
  for (size_t i = 0; i < results.size(); ++i) {
    LabelledFile& file = dataset.files[i];
    if (!results[i].ok()) {
      progress.Print(
          absl::StrCat("skipped ", file.path.string(), ": ", results[i].status().message()));
      continue;
    }
    if (file.artist.empty()) file.artist = FoldArtist(results[i]->artist_tag);
    files.push_back(std::move(file));
    heard.push_back(*std::move(results[i]));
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
                  space.Encode(heard_[id].descriptors.at(role)));
      }
    });
    NeighbourLists lists(heard_.size());
    pool_.ForEach(heard_.size(), [&](size_t query) {
      const SearchRequest request{{{heard_[query].descriptors.at(role), heard_[query].recording}},
                                  {},
                                  kMaxVoters,
                                  [&](const Facets& track) { return MayPair(query, track.id); }};
      const auto matches = RankNeighbours(index, request, [&](TrackId id) {
        return AreCopies(query, id) ? std::vector<float>() : heard_[id].descriptors.at(role);
      });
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
    return heard_[a].fingerprint.Matches(heard_[b].fingerprint);
  }

  const Dataset& dataset_;
  const std::vector<HeardFile>& heard_;
  const bool artist_filter_;
  ThreadPool& pool_;
};

}  // namespace

absl::StatusOr<NeighbourReport> EvaluateNeighbours(Dataset dataset, const Analyser& analyser,
                                                   const NeighbourProtocol& protocol,
                                                   ThreadPool& pool) {
  if (protocol.queries != Split::kNone &&
      std::ranges::count(dataset.files, protocol.queries, &LabelledFile::split) == 0) {
    return InvalidArgument("no row of the labels is in the split chosen for the queries");
  }
  const std::vector<HeardFile> heard = HearAll(analyser, pool, dataset);
  if (heard.size() < 2) return FailedPrecondition("fewer than two files can be heard");

  NeighbourReport report{dataset.genres, heard.size(), {}};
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
  for (const auto& [role, model] : analyser.models()) {
    score(RoleName(role), contest.Rank(role, model.space));
  }
  return report;
}

}  // namespace akin
