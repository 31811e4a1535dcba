#include "models/training/evaluation/evaluate_neighbours.h"

#include <algorithm>
#include <functional>
#include <tuple>

#include "common/progress_bar.h"
#include "common/text.h"
#include "models/audio/decode.h"
#include "models/distance/hub_correction.h"
#include "models/math/random.h"
#include "models/training/evaluation/gaussian_baseline.h"

namespace akin {
namespace {

struct HeardFile {
  uint64_t recording = 0;
  Fingerprint fingerprint;
  std::string artist_tag;
  std::map<Role, Code> codes;
  MfccGaussian gaussian;
};

using Distance = std::function<float(size_t, size_t)>;

absl::StatusOr<HeardFile> Hear(const std::filesystem::path& path, const Analyser& analyser) {
  AKIN_ASSIGN_OR_RETURN(const Recording recording, DecodeFile(path));
  AKIN_ASSIGN_OR_RETURN(const Analysis analysis, analyser.Analyse(recording.sound));
  HeardFile heard{RecordingKey(recording.info.audio_hash, {}),
                  analysis.fingerprint,
                  recording.info.tags.artist,
                  {},
                  MfccGaussian::Fit(recording.sound)};
  for (const auto& [role, model] : analyser.models()) {
    heard.codes[role] = model.space.Encode(analysis.descriptors.at(role));
  }
  return heard;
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

// The ranking of the server, computed for a fixed set of files.
Distance HubCorrected(const std::vector<HeardFile>& files, Role role, const DescriptorSpace& space,
                      ThreadPool& pool) {
  const auto raw = [&files, role, &space](size_t a, size_t b) {
    return space.CodeDistance(files[a].codes.at(role), files[b].codes.at(role));
  };
  std::map<uint64_t, size_t> sample;
  for (size_t i = 0; i < files.size(); ++i) {
    sample.emplace(files[i].recording, i);
    if (sample.size() > kReferenceSampleSize) sample.erase(std::prev(sample.end()));
  }
  std::vector<DistanceSpread> spreads(files.size());
  pool.ForEach(files.size(), [&](size_t i) {
    double sum = 0;
    double sum_of_squares = 0;
    for (const auto& [recording, reference] : sample) {
      const double distance = raw(i, reference);
      sum += distance;
      sum_of_squares += distance * distance;
    }
    spreads[i] = SpreadOf(sample.size() - sample.count(files[i].recording), sum, sum_of_squares,
                          space.typical_spread());
  });
  return [raw, &space, spreads = std::move(spreads)](size_t a, size_t b) {
    return space.Score(raw(a, b), spreads[a], spreads[b]);
  };
}

NeighbourLists Rank(const Dataset& dataset, const std::vector<HeardFile>& heard,
                    const Distance& distance, bool artist_filter, ThreadPool& pool) {
  NeighbourLists lists(heard.size());
  pool.ForEach(heard.size(), [&](size_t query) {
    const std::string& artist = dataset.files[query].artist;
    std::vector<std::tuple<float, uint64_t, size_t>> candidates;
    for (size_t other = 0; other < heard.size(); ++other) {
      const bool same_artist = !artist.empty() && dataset.files[other].artist == artist;
      if (heard[other].recording == heard[query].recording || (artist_filter && same_artist)) {
        continue;
      }
      candidates.emplace_back(distance(query, other), heard[other].recording, other);
    }
    std::ranges::make_heap(candidates, std::greater());
    for (; !candidates.empty() && lists[query].size() < kMaxVoters; candidates.pop_back()) {
      std::ranges::pop_heap(candidates, std::greater());
      const size_t other = std::get<2>(candidates.back());
      if (!heard[query].fingerprint.Matches(heard[other].fingerprint))
        lists[query].push_back(other);
    }
  });
  return lists;
}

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
  const auto score = [&](const std::string& name, const Distance& distance) {
    const NeighbourLists lists = Rank(dataset, heard, distance, protocol.artist_filter, pool);
    report.systems.emplace_back(name, ScoreNeighbours(dataset, lists, protocol.queries));
  };
  score("random", [](size_t a, size_t b) { return Random(a, b).Uniform(); });
  if (report.systems.front().second.query_count == 0) {
    return FailedPrecondition("no query has a neighbour by another artist; try --no-artist-filter");
  }
  score("mvg-mfcc", [&](size_t a, size_t b) {
    return SymmetricDivergence(heard[a].gaussian, heard[b].gaussian);
  });
  for (const auto& [role, model] : analyser.models()) {
    score(RoleName(role), HubCorrected(heard, role, model.space, pool));
  }
  return report;
}

}  // namespace akin
