#include "server/queries/seeds.h"

#include <algorithm>

#include "common/limits.h"
#include "server/library/messages.h"
#include "server/library/text_search.h"
#include "storage/search/ranker.h"

namespace akin {
namespace {

absl::StatusOr<ResolvedSeed> FromTrack(const Library& library, const CatalogueReader& catalogue,
                                       Role role, TrackId id) {
  AKIN_ASSIGN_OR_RETURN(const Track track, catalogue.GetPresentTrack(id));
  AKIN_ASSIGN_OR_RETURN(const ModelSummary* model, library.Model(role));
  AKIN_ASSIGN_OR_RETURN(std::vector<float> descriptor,
                        ReadDescriptor(catalogue, id, role, model->space));
  if (descriptor.empty()) return NeedsAnalysis(id);
  AKIN_ASSIGN_OR_RETURN(Fingerprint fingerprint,
                        OrNoted(library, id, catalogue.GetFingerprint(id)));
  return ResolvedSeed{{std::move(descriptor), track.recording},
                      std::move(fingerprint),
                      KeyOf(kArtist, track[kArtist].text),
                      {track}};
}

absl::StatusOr<ResolvedSeed> FromDescription(const Library& library,
                                             const CatalogueReader& catalogue, Role role,
                                             const v1::Description& description) {
  AKIN_ASSIGN_OR_RETURN(const ModelSummary* model, library.Model(role));
  if (description.model_id() != model->id) {
    return FailedPrecondition("a description is not from the library's ", RoleName(role),
                              " model, ", model->id);
  }
  std::vector<float> values(description.values().begin(), description.values().end());
  if (!model->space.Fits(values)) {
    return InvalidArgument("a description has the wrong size, or values that are not finite");
  }
  ResolvedSeed seed{{std::move(values), description.recording()},
                    Fingerprint(description.fingerprint()),
                    KeyOf(kArtist, description.artist()),
                    {}};
  AKIN_ASSIGN_OR_RETURN(const SourceName name, ParseSource(description.source()));
  AKIN_ASSIGN_OR_RETURN(seed.tracks, catalogue.PresentTracksOf(name));
  AKIN_ASSIGN_OR_RETURN(const TimeRange range, ParseRange(description.range()));
  // Cuts meet end to end, and touching one is not being in it.
  std::erase_if(seed.tracks, [&](const Track& track) {
    return track.start_seconds + 0.01 > range.end_seconds ||
           track.start_seconds + track.duration_seconds() - 0.01 < range.start_seconds;
  });
  // The library's artist may be an edit, which counts for more than the file's tag.
  if (!seed.tracks.empty()) seed.artist = KeyOf(kArtist, seed.tracks.front()[kArtist].text);
  return seed;
}

absl::StatusOr<ResolvedSeed> Resolve(const Library& library, const CatalogueReader& catalogue,
                                     Role role, const v1::Seed& seed) {
  switch (seed.seed_case()) {
    case v1::Seed::kTrackId:
      return FromTrack(library, catalogue, role, seed.track_id());
    case v1::Seed::kDescription:
      return FromDescription(library, catalogue, role, seed.description());
    case v1::Seed::kText: {
      AKIN_ASSIGN_OR_RETURN(const Track track, FindByText(catalogue, seed.text()));
      return FromTrack(library, catalogue, role, track.id);
    }
    case v1::Seed::SEED_NOT_SET:
      break;
  }
  return InvalidArgument("a seed is empty");
}

}  // namespace

absl::StatusOr<SeededSearch> SeededSearch::Create(Library& library,
                                                  const v1::SimilarRequest& query) {
  if (query.seeds().empty()) return InvalidArgument("the request has no seed");
  AKIN_RETURN_IF_ERROR(
      CheckSize("seeds", std::max(query.seeds_size(), query.unlike_size()), kMaxSeeds));
  AKIN_ASSIGN_OR_RETURN(const Role role, RoleOfDescriptorKind(query.kind()));
  AKIN_ASSIGN_OR_RETURN(const DescriptorIndex* index, library.Index(role));
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, library.Read());
  AKIN_ASSIGN_OR_RETURN(const Filter filter, ParseFilter(query.filter()));
  SeededSearch search(library, role, *index, Sieve(filter));
  AKIN_RETURN_IF_ERROR(search.sieve_.FindSources(*snapshot));
  for (const auto* messages : {&query.seeds(), &query.unlike()}) {
    for (const v1::Seed& message : *messages) {
      AKIN_ASSIGN_OR_RETURN(ResolvedSeed seed, Resolve(library, *snapshot, role, message));
      for (const Track& track : seed.tracks) search.excluded_tracks_.insert(track.id);
      if (messages == &query.unlike()) {
        search.unlike_.push_back(std::move(seed.probe));
        continue;
      }
      if (query.filter().exclude_seed_artists() && seed.artist != 0)
        search.excluded_artists_.insert(seed.artist);
      search.seeds_.push_back(std::move(seed));
    }
  }
  return search;
}

absl::StatusOr<std::vector<Found>> SeededSearch::Nearest(size_t count, const Accept& accept) const {
  std::vector<Probe> probes(seeds_.size());
  std::ranges::transform(seeds_, probes.begin(), &ResolvedSeed::probe);
  return NearestTo(std::move(probes), count, accept);
}

absl::StatusOr<std::vector<Found>> SeededSearch::NearestTo(std::vector<Probe> probes, size_t count,
                                                           const Accept& accept) const {
  const SearchRequest request{std::move(probes), unlike_, count,
                              [&](const Facets& track) {
                                return sieve_.Passes(track) &&
                                       !excluded_artists_.contains(track.name(kArtist)) &&
                                       !excluded_tracks_.contains(track.id) && accept(track);
                              },
                              library_->is_cancelled()};
  // Begun after the scan, so that it has the tracks that the index had.
  std::unique_ptr<const CatalogueReader> snapshot;
  absl::flat_hash_map<TrackId, Found> fetched;
  const auto fetch = [&](TrackId id) -> absl::StatusOr<std::vector<float>> {
    if (snapshot == nullptr) {
      AKIN_ASSIGN_OR_RETURN(snapshot, library_->Read());
    }
    AKIN_ASSIGN_OR_RETURN(fetched[id], OrNoted(*library_, id, Fetch(*snapshot, id)));
    return fetched[id].descriptor;
  };
  AKIN_ASSIGN_OR_RETURN(const std::vector<Match> matches, RankNeighbours(*index_, request, fetch));
  std::vector<Found> nearest;
  for (const Match& match : matches) {
    const TrackId id = match.track.id;
    Found& found = nearest.emplace_back(std::move(fetched[id]));
    found.match = match;
    AKIN_ASSIGN_OR_RETURN(found.fingerprint, OrNoted(*library_, id, snapshot->GetFingerprint(id)));
  }
  return nearest;
}

absl::StatusOr<Found> SeededSearch::Fetch(const CatalogueReader& catalogue, TrackId id) const {
  Found found;
  absl::StatusOr<Track> track = catalogue.GetPresentTrack(id);
  if (absl::IsNotFound(track.status())) return found;
  AKIN_ASSIGN_OR_RETURN(found.track, std::move(track));
  // It may have been moved or edited since the index saw it, or its source's id used again.
  if (found.track.is_damaged() || !sieve_.Passes(found.track)) return found;
  AKIN_ASSIGN_OR_RETURN(found.descriptor, ReadDescriptor(catalogue, id, role_, index_->space()));
  return found;
}

DistinctRecordings::DistinctRecordings(const std::vector<ResolvedSeed>& seeds) {
  for (const ResolvedSeed& seed : seeds) {
    offered_.insert(seed.probe.recording);
    accepted_.push_back(seed.fingerprint);
  }
}

bool DistinctRecordings::Offer(const Found& found) {
  if (!offered_.insert(found.match.track.recording).second ||
      std::ranges::any_of(
          accepted_, [&](const Fingerprint& other) { return other.Matches(found.fingerprint); })) {
    return false;
  }
  accepted_.push_back(found.fingerprint);
  return true;
}

}  // namespace akin
