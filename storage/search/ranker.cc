#include "storage/search/ranker.h"

#include "absl/container/flat_hash_set.h"

namespace akin {
namespace {

// Beyond those asked for, since refining may bring them forward.
constexpr size_t kSpareMatches = 12;

Match Refine(const DescriptorSpace& space, const SearchRequest& request, const ScanAnswer& scan,
             Match match, std::span<const float> descriptor) {
  match.spread.mean += space.RoundingShift(descriptor, scan.mean_code);
  double seed_distances = 0;
  const size_t seeds = request.seeds.size();
  match.score = CombineProbes<1>(request, [&](size_t probe) {
    const Probe& from = probe < seeds ? request.seeds[probe] : request.unlike[probe - seeds];
    const float distance = space.ExactDistance(from.descriptor, descriptor);
    if (probe < seeds) seed_distances += distance;
    return std::array{space.Score(distance, scan.probe_spreads[probe], match.spread)};
  })[0];
  match.similarity = space.Similarity(seed_distances * space.unit() / seeds);
  return match;
}

}  // namespace

absl::StatusOr<std::vector<Match>> RankNeighbours(const DescriptorIndex& index,
                                                  const SearchRequest& request,
                                                  const TrackLookup& lookup) {
  absl::flat_hash_set<TrackId> left_out;
  SearchRequest wider = request;
  wider.count += kSpareMatches + request.count / 8;
  wider.accept = [&](const Facets& track) {
    return request.accept(track) && !left_out.contains(track.id);
  };
  while (true) {
    const ScanAnswer scan = index.Scan(wider);
    if (request.is_cancelled()) return absl::CancelledError("cancelled");
    std::vector<TrackId> ids(scan.matches.size());
    std::ranges::transform(scan.matches, ids.begin(),
                           [](const Match& match) { return match.track.id; });
    AKIN_RETURN_IF_ERROR(lookup.prepare(ids));
    const size_t left_out_before = left_out.size();
    std::vector<Match> matches;
    for (const Match& match : scan.matches) {
      AKIN_ASSIGN_OR_RETURN(const std::vector<float> descriptor, lookup.descriptor(match.track.id));
      if (descriptor.empty()) {
        left_out.insert(match.track.id);
      } else {
        matches.push_back(Refine(index.space(), request, scan, match, descriptor));
      }
    }
    std::ranges::sort(matches, IsBetter);
    std::vector<Match> best;
    for (auto match = matches.begin(); match != matches.end() && best.size() < request.count;
         ++match) {
      AKIN_ASSIGN_OR_RETURN(const bool stays, lookup.confirm(match->track.id));
      if (stays) {
        best.push_back(std::move(*match));
      } else {
        left_out.insert(match->track.id);
      }
    }
    if (left_out.size() == left_out_before) return best;
  }
}

}  // namespace akin
