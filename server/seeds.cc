#include "server/seeds.h"

#include <algorithm>

#include "server/messages.h"
#include "server/request_limits.h"

namespace akin {
namespace {

absl::StatusOr<ResolvedSeed> FromTrack(const Library& library, const CatalogueReader& catalogue,
                                       Role role, TrackId id) {
  AKIN_ASSIGN_OR_RETURN(const Track track, catalogue.GetTrack(id));
  AKIN_ASSIGN_OR_RETURN(Analysis analysis, catalogue.GetAnalysis(id));
  if (!library.IsSound(role, analysis.descriptors[role])) {
    return DataLoss("track ", id, " has a damaged descriptor; remove it and add it again");
  }
  return ResolvedSeed{{std::move(analysis.descriptors[role]), track.recording},
                      KeyOfArtist(track.tags.artist),
                      {track}};
}

absl::StatusOr<ResolvedSeed> FromDescription(const Library& library,
                                             const CatalogueReader& catalogue, Role role,
                                             const v1::Description& description) {
  if (const std::string& id = library.analyser().models().at(role).id;
      description.model_id() != id) {
    return FailedPrecondition("a description is not from the library's ", RoleName(role),
                              " model, ", id);
  }
  std::vector<float> values(description.values().begin(), description.values().end());
  if (!library.IsSound(role, values)) {
    return InvalidArgument("a description has the wrong size, or values that are not finite");
  }
  ResolvedSeed seed{
      {std::move(values), description.recording()}, KeyOfArtist(description.artist()), {}};
  AKIN_ASSIGN_OR_RETURN(const SourceName name, ParseSource(description.source()));
  AKIN_ASSIGN_OR_RETURN(seed.tracks, catalogue.TracksOf(name));
  // The library's artist may be an edit, which counts for more than the file's tag.
  if (!seed.tracks.empty()) seed.artist = KeyOfArtist(seed.tracks.front().tags.artist);
  return seed;
}

absl::StatusOr<ResolvedSeed> Resolve(const Library& library, const CatalogueReader& catalogue,
                                     Role role, const v1::Seed& seed) {
  switch (seed.seed_case()) {
    case v1::Seed::kTrackId:
      return FromTrack(library, catalogue, role, seed.track_id());
    case v1::Seed::kDescription:
      return FromDescription(library, catalogue, role, seed.description());
    case v1::Seed::SEED_NOT_SET:
      break;
  }
  return InvalidArgument("a seed is empty");
}

}  // namespace

absl::StatusOr<SeededSearch> SeededSearch::Create(Library& library, v1::DescriptorKind kind,
                                                  const SeedMessages& seeds,
                                                  const v1::Filter& filter) {
  if (seeds.empty()) return InvalidArgument("the request has no seed");
  AKIN_RETURN_IF_ERROR(CheckSize("seeds", seeds.size(), kMaxSeeds));
  AKIN_ASSIGN_OR_RETURN(const Role role, ParseKind(kind));
  AKIN_ASSIGN_OR_RETURN(const DescriptorIndex* index, library.Index(role));
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, library.Read());
  SeededSearch search(library, *index);
  for (const v1::Seed& seed : seeds) {
    AKIN_ASSIGN_OR_RETURN(search.seeds_.emplace_back(), Resolve(library, *snapshot, role, seed));
  }
  search.exclude_seed_artists_ = filter.exclude_seed_artists();
  return search;
}

bool SeededSearch::Passes(const Facets& track) const {
  return std::ranges::none_of(seeds_, [&](const ResolvedSeed& seed) {
    return (exclude_seed_artists_ && seed.artist != 0 && seed.artist == track.artist) ||
           std::ranges::count(seed.tracks, track.id, &Track::id) > 0;
  });
}

absl::StatusOr<std::vector<Found>> SeededSearch::Nearest(size_t count, const Accept& accept) const {
  // A track may be removed between the scan and the reading of its tags; then scan again.
  std::vector<TrackId> gone;
  SearchRequest request{.seeds = {}, .count = count, .accept = [&](const Facets& track) {
                          return Passes(track) && std::ranges::count(gone, track.id) == 0 &&
                                 accept(track);
                        }};
  for (const ResolvedSeed& seed : seeds_) request.seeds.push_back(seed.probe);
  while (true) {
    const std::vector<Match> matches = index_->Search(request);
    AKIN_ASSIGN_OR_RETURN(const auto snapshot, library_->Read());
    std::vector<Found> found;
    for (const Match& match : matches) {
      absl::StatusOr<Track> track = snapshot->GetTrack(match.track.id);
      if (absl::IsNotFound(track.status())) {
        gone.push_back(match.track.id);
        continue;
      }
      AKIN_RETURN_IF_ERROR(track.status());
      found.push_back({*std::move(track), match});
    }
    if (found.size() == matches.size()) return found;
  }
}

}  // namespace akin
