#include "server/queries/seeds.h"

#include <algorithm>

#include "common/limits.h"
#include "server/library/messages.h"
#include "server/library/text_search.h"

namespace akin {
namespace {

// Beyond those asked for, since refining may bring them forward.
constexpr size_t kSpareMatches = 12;

absl::StatusOr<ResolvedSeed> FromTrack(const Library& library, const CatalogueReader& catalogue,
                                       Role role, TrackId id) {
  AKIN_ASSIGN_OR_RETURN(const Track track, catalogue.GetTrack(id));
  AKIN_ASSIGN_OR_RETURN(std::vector<float> descriptor, catalogue.GetDescriptor(id, role));
  if (!library.IsSound(role, descriptor)) return NeedsAnalysis(id);
  AKIN_ASSIGN_OR_RETURN(Fingerprint fingerprint, catalogue.GetFingerprint(id));
  return ResolvedSeed{{std::move(descriptor), track.recording},
                      std::move(fingerprint),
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
  ResolvedSeed seed{{std::move(values), description.recording()},
                    Fingerprint(description.fingerprint()),
                    KeyOfArtist(description.artist()),
                    {}};
  AKIN_ASSIGN_OR_RETURN(const SourceName name, ParseSource(description.source()));
  AKIN_ASSIGN_OR_RETURN(seed.tracks, catalogue.TracksOf(name));
  AKIN_ASSIGN_OR_RETURN(const TimeRange range, ParseRange(description.range()));
  // Cuts meet end to end, and touching one is not being in it.
  std::erase_if(seed.tracks, [&](const Track& track) {
    return track.start_seconds + 0.01 > range.end_seconds ||
           track.start_seconds + track.duration_seconds - 0.01 < range.start_seconds;
  });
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
  AKIN_ASSIGN_OR_RETURN(const Role role, ParseKind(query.kind()));
  AKIN_ASSIGN_OR_RETURN(const DescriptorIndex* index, library.Index(role));
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, library.Read());
  AKIN_ASSIGN_OR_RETURN(TrackFilter filter, TrackFilter::Create(query.filter(), *snapshot));
  SeededSearch search(library, role, *index, std::move(filter));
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
  std::set<TrackId> excluded = excluded_tracks_;
  const SearchRequest request{std::move(probes), unlike_, count + kSpareMatches + count / 8,
                              [&](const Facets& track) {
                                return filter_.Passes(track) &&
                                       !excluded_artists_.contains(track.artist) &&
                                       !excluded.contains(track.id) && accept(track);
                              },
                              library_->is_cancelled()};
  // A track may be removed or damaged by the time that its tags are read; then scan again.
  while (true) {
    const SearchResult result = index_->Search(request);
    AKIN_ASSIGN_OR_RETURN(const auto snapshot, library_->Read());
    std::vector<Found> found;
    for (const Match& match : result.matches) {
      const TrackId id = match.track.id;
      absl::StatusOr<Track> track = snapshot->GetTrack(id);
      const absl::StatusOr<std::vector<float>> descriptor = snapshot->GetDescriptor(id, role_);
      for (const absl::Status& status : {track.status(), descriptor.status()}) {
        if (!absl::IsNotFound(status) && !absl::IsDataLoss(status)) AKIN_RETURN_IF_ERROR(status);
      }
      if (!track.ok() || !descriptor.ok() || !library_->IsSound(role_, *descriptor)) {
        excluded.insert(id);
        continue;
      }
      found.push_back(
          {Refine(index_->space(), request, result, match, *descriptor), *std::move(track), {}});
    }
    if (found.size() < result.matches.size()) continue;
    std::ranges::sort(found, IsBetter, &Found::match);
    found.resize(std::min(found.size(), count));
    for (Found& each : found)
      each.fingerprint = snapshot->GetFingerprint(each.track.id).value_or(Fingerprint());
    return found;
  }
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
