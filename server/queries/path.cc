#include <algorithm>
#include <cmath>

#include "common/limits.h"
#include "models/math/kernels.h"
#include "server/library/messages.h"
#include "server/queries/audition.h"
#include "server/queries/queries.h"

namespace akin {
namespace {

constexpr int kUsualPathCount = 12;
// Candidates are the neighbours of this many points on the line between the ends.
constexpr int kWaypoints = 5;
constexpr size_t kMinCandidatesPerWaypoint = 60;
constexpr int kPolishingRounds = 3;

// Stops 0 and 1 are the ends.
struct Stops {
  std::vector<Found> found;
  std::vector<Code> codes;
};

absl::StatusOr<Stops> GatherStops(const SeededSearch& search, const DescriptorSpace& space,
                                  size_t count) {
  Stops stops;
  const Anchor& from = search.seeds()[0].anchors.front();
  const Anchor& to = search.seeds()[1].anchors.front();
  for (const Anchor* end : {&from, &to}) {
    stops.found.emplace_back().track = end->track;
    stops.codes.push_back(space.Encode(end->probe.descriptor));
  }
  Audition heard(search, {.one_version = true, .only_music = true});
  for (int waypoint = 0; waypoint < kWaypoints; ++waypoint) {
    const float share = waypoint / (kWaypoints - 1.0F);
    Probe probe{from.probe.descriptor, 0};
    Scale(1 - share, probe.descriptor);
    AddScaled(to.probe.descriptor, share, probe.descriptor);
    AKIN_ASSIGN_OR_RETURN(
        std::vector<Found> nearest,
        search.NearestTo({probe}, std::max(kMinCandidatesPerWaypoint, count),
                         [&](const Facets& track) { return !heard.WasOffered(track.recording); }));
    AKIN_ASSIGN_OR_RETURN(const auto snapshot, search.library().Read());
    for (Found& found : nearest) {
      AKIN_ASSIGN_OR_RETURN(const bool is_accepted, heard.Offer(*snapshot, found));
      if (!is_accepted) continue;
      stops.codes.push_back(space.Encode(found.descriptor));
      stops.found.push_back(std::move(found));
    }
  }
  return stops;
}

// Chooses `count` stops from 0 to 1 with a low sum of step costs: it inserts the best stop again
// and again, and then puts each one's best replacement in the best place.
std::vector<size_t> Route(const Matrix& costs, size_t count) {
  std::vector<size_t> route = {0, 1};
  const auto insert_best = [&] {
    std::tuple<float, size_t, size_t> best{INFINITY, 0, 0};
    std::vector<bool> used(costs.rows());
    for (const size_t stop : route) used[stop] = true;
    for (size_t place = 1; place < route.size(); ++place) {
      const size_t before = route[place - 1];
      const size_t after = route[place];
      for (size_t stop = 0; stop < costs.rows(); ++stop) {
        if (used[stop]) continue;
        best = std::min(
            best, {costs(before, stop) + costs(after, stop) - costs(before, after), place, stop});
      }
    }
    route.insert(route.begin() + std::get<1>(best), std::get<2>(best));
  };
  while (route.size() < std::min(count, costs.rows())) insert_best();
  for (int round = 0; round < kPolishingRounds; ++round) {
    for (size_t place = 1; place + 1 < route.size(); ++place) {
      route.erase(route.begin() + place);
      insert_best();
    }
  }
  return route;
}

}  // namespace

absl::StatusOr<v1::TrackList> Path(Library& library, const v1::PathRequest& request) {
  AKIN_ASSIGN_OR_RETURN(const size_t count,
                        ParseCount("the count", request.count(), kUsualPathCount, kMaxPathTracks));
  if (count < 2) return InvalidArgument("a path has at least its two ends");
  v1::SimilarRequest query;
  *query.add_seeds() = request.from();
  *query.add_seeds() = request.to();
  query.set_kind(request.kind());
  *query.mutable_filter() = request.filter();
  *query.mutable_unlike() = request.unlike();
  AKIN_ASSIGN_OR_RETURN(const SeededSearch search, SeededSearch::Create(library, query));
  if (std::ranges::any_of(search.seeds(), &ResolvedSeed::is_group))
    return InvalidArgument("each end of a path must be one song");
  const Anchor& from = search.seeds()[0].anchors.front();
  const Anchor& to = search.seeds()[1].anchors.front();
  if (from.probe.recording == to.probe.recording || from.fingerprint.Matches(to.fingerprint)) {
    return InvalidArgument("both ends are the same recording");
  }

  const DescriptorSpace& space = library.analyser().models().at(search.role()).space;
  AKIN_ASSIGN_OR_RETURN(const Stops stops, GatherStops(search, space, count));
  // The high power makes one jump cost more than many small steps.
  Matrix costs(stops.codes.size(), stops.codes.size());
  for (size_t a = 0; a < costs.rows(); ++a) {
    for (size_t b = 0; b < a; ++b) {
      costs(a, b) = costs(b, a) = std::pow(
          space.CodeDistance(stops.codes[a], stops.codes[b]) / space.typical_spread().mean, 4);
    }
  }
  v1::TrackList list;
  for (const size_t stop : Route(costs, count)) {
    if (stops.found[stop].track.id != 0) ToMessage(stops.found[stop].track, *list.add_tracks());
  }
  return list;
}

}  // namespace akin
