#include "server/queries/seeded_search.h"

#include <algorithm>

#include "common/limits.h"
#include "server/library/filters.h"
#include "server/library/messages.h"
#include "storage/search/ranker.h"

namespace akin {
namespace {

// Of all groups together. Each costs a scan, and a usual playlist has a track from each.
constexpr size_t kAnchorsOfGroups = 24;

size_t AnchorsForEach(int seed_count) { return (kAnchorsOfGroups + seed_count - 1) / seed_count; }

}  // namespace

absl::StatusOr<SeededSearch> SeededSearch::Create(Library& library, const v1::SimilarRequest& query,
                                                  const Options& options) {
  if (query.seeds().empty()) return InvalidArgument("the request has no seed");
  AKIN_RETURN_IF_ERROR(CheckSize(
      "seeds", std::max({query.seeds_size(), query.unlike_size(), query.avoid_size()}), kMaxSeeds));
  AKIN_ASSIGN_OR_RETURN(const Role role, RoleOfDescriptorKind(query.kind()));
  AKIN_ASSIGN_OR_RETURN(auto indexed, library.ReadWithIndex(role));
  auto& [index, snapshot] = indexed;
  SeededSearch search(library, role, index);
  AKIN_RETURN_IF_ERROR(search.Resolve({library, *snapshot, role, *index, options.random_seed},
                                      query, options.finds_members));
  search.AddStrands();

  std::vector<Track> anchors;
  for (const ResolvedSeed& seed : search.seeds_) {
    std::ranges::transform(seed.anchors, std::back_inserter(anchors), &Anchor::track);
    if (!query.filter().exclude_seed_artists()) continue;
    for (const Facets& track :
         seed.is_group ? seed.members : std::vector{FacetsOf(anchors.back())}) {
      for (const NameKey artist : track.Each(kArtist)) search.excluded_artists_.insert(artist);
    }
  }
  AKIN_ASSIGN_OR_RETURN(const Filter filter, ParseFilter(library, query.filter(), anchors));
  search.sieve_ = Sieve(filter);
  AKIN_RETURN_IF_ERROR(library.FindSources(search.sieve_));
  if (!search.sieve_.PassesAll()) search.among_ = index->Select(search.sieve_);
  search.unused_snapshot_ = std::move(snapshot);
  return search;
}

absl::Status SeededSearch::Resolve(const SeedResolver& resolver, const v1::SimilarRequest& query,
                                   bool finds_members) {
  for (const v1::Seed& message : query.seeds()) {
    AKIN_ASSIGN_OR_RETURN(seeds_.emplace_back(),
                          resolver.Resolve(message, AnchorsForEach(query.seeds_size())));
    if (!(seeds_.back().is_group && finds_members)) Exclude(seeds_.back());
  }
  for (const v1::Seed& message : query.unlike()) {
    AKIN_ASSIGN_OR_RETURN(const ResolvedSeed seed,
                          resolver.Resolve(message, AnchorsForEach(query.unlike_size())));
    Exclude(seed);
    std::ranges::transform(seed.anchors, std::back_inserter(unlike_), &Anchor::probe);
  }
  for (const v1::Seed& message : query.avoid())
    AKIN_RETURN_IF_ERROR(avoided_.Add(resolver, message));
  return absl::OkStatus();
}

void SeededSearch::Exclude(const ResolvedSeed& seed) {
  for (const Facets& track : seed.members) {
    if (seed.is_group) {
      seed_recordings_.insert(track.recording);
    } else {
      seed_tracks_.insert(track.id);
    }
  }
}

void SeededSearch::AddStrands() {
  const bool take_turns = std::ranges::any_of(seeds_, &ResolvedSeed::is_group);
  for (const ResolvedSeed& seed : seeds_) {
    if (take_turns) first_strands_.push_back(strands_.size());
    for (const Anchor& anchor : seed.anchors) {
      if (take_turns || strands_.empty()) strands_.emplace_back();
      strands_.back().push_back(anchor.probe);
    }
  }
}

size_t SeededSearch::StrandAt(size_t place) const {
  if (first_strands_.empty()) return 0;
  const size_t seed = place % seeds_.size();
  return first_strands_[seed] + place / seeds_.size() % seeds_[seed].anchors.size();
}

bool SeededSearch::PassesFilter(const Facets& track) const {
  const auto is_excluded = [&](NameKey artist) { return excluded_artists_.contains(artist); };
  return sieve_.Passes(track) &&
         (excluded_artists_.empty() || std::ranges::none_of(track.Each(kArtist), is_excluded));
}

std::optional<SeededSearch::Bar> SeededSearch::BarTo(const Facets& track) const {
  if (seed_tracks_.contains(track.id) || seed_recordings_.contains(track.recording))
    return Bar::kSeed;
  if (!PassesFilter(track)) return Bar::kFilter;
  if (avoided_.HasPacketsOf(track)) return Bar::kAvoided;
  return std::nullopt;
}

absl::StatusOr<std::vector<Found>> SeededSearch::Nearest(size_t count, const Accept& accept) const {
  if (strands_.size() == 1) return NearestTo(strands_.front(), count, accept);
  std::vector<size_t> shares(strands_.size());
  for (size_t place = 0; place < count; ++place) ++shares[StrandAt(place)];
  std::vector<Found> nearest;
  absl::flat_hash_set<TrackId> taken;
  const Accept is_free = [&](const Facets& track) {
    return !taken.contains(track.id) && accept(track);
  };
  for (size_t strand = 0; strand < strands_.size(); ++strand) {
    if (shares[strand] == 0) continue;
    AKIN_ASSIGN_OR_RETURN(std::vector<Found> share,
                          NearestTo(strands_[strand], shares[strand], is_free));
    for (Found& found : share) taken.insert(nearest.emplace_back(std::move(found)).track.id);
  }
  std::ranges::sort(nearest, IsBetter, &Found::match);
  return nearest;
}

SearchRequest SeededSearch::RequestFor(Strand strand, size_t count, const Accept& accept) const {
  return {std::move(strand),
          unlike_,
          count,
          [this, &accept](const Facets& track) { return !BarTo(track) && accept(track); },
          library_->is_cancelled(),
          among_ ? &*among_ : nullptr};
}

absl::StatusOr<std::vector<Found>> SeededSearch::NearestTo(Strand strand, size_t count,
                                                           const Accept& accept) const {
  std::unique_ptr<const CatalogueReader> snapshot = std::move(unused_snapshot_);
  std::map<TrackId, Found> fetched;
  const auto prepare = [&](std::span<const TrackId> ids) -> absl::Status {
    if (snapshot == nullptr) {
      AKIN_ASSIGN_OR_RETURN(snapshot, library_->Read());
    }
    snapshot->Prefetch(ids, role_);
    return absl::OkStatus();
  };
  const auto fetch = [&](TrackId id) -> absl::StatusOr<std::vector<float>> {
    absl::StatusOr<std::vector<float>> descriptor =
        ReadDescriptor(*snapshot, id, role_, index_->space());
    // A track that has just been removed has lost it too.
    if (!descriptor.ok() && absl::IsNotFound(snapshot->GetTrack(id).status()))
      return std::vector<float>();
    AKIN_ASSIGN_OR_RETURN(fetched[id].descriptor, OrNoted(*library_, id, std::move(descriptor)));
    return fetched[id].descriptor;
  };
  const auto confirm = [&](TrackId id) -> absl::StatusOr<bool> {
    Found& found = fetched[id];
    if (found.track.id == 0) {
      AKIN_ASSIGN_OR_RETURN(
          found, OrNoted(*library_, id, Fetch(*snapshot, id, std::move(found.descriptor))));
    }
    return !found.descriptor.empty();
  };
  AKIN_ASSIGN_OR_RETURN(const std::vector<Match> matches,
                        RankNeighbours(*index_, RequestFor(std::move(strand), count, accept),
                                       {fetch, confirm, prepare}));
  std::vector<Found> nearest;
  nearest.reserve(matches.size());
  for (const Match& match : matches)
    nearest.emplace_back(std::move(fetched[match.track.id])).match = match;
  return nearest;
}

std::vector<Match> SeededSearch::RoughlyNearestTo(Strand strand, size_t count,
                                                  const Accept& accept) const {
  return index_->Scan(RequestFor(std::move(strand), count, accept)).matches;
}

absl::StatusOr<Found> SeededSearch::Fetch(const CatalogueReader& catalogue, TrackId id,
                                          std::vector<float> descriptor) const {
  Found found;
  absl::StatusOr<Track> track = catalogue.GetPresentTrack(id);
  if (absl::IsNotFound(track.status())) return found;
  AKIN_ASSIGN_OR_RETURN(found.track, std::move(track));
  // It may have been moved or edited since the index saw it, or its source's id used again.
  if (found.track.is_damaged() || !sieve_.Passes(found.track)) return found;
  if (descriptor.empty()) {
    AKIN_ASSIGN_OR_RETURN(descriptor, ReadDescriptor(catalogue, id, role_, index_->space()));
  }
  found.descriptor = std::move(descriptor);
  if (found.descriptor.empty()) return found;
  AKIN_ASSIGN_OR_RETURN(const bool is_avoided,
                        avoided_.HasRecordingOf(catalogue, id, found.descriptor));
  if (is_avoided) found.descriptor.clear();
  return found;
}

}  // namespace akin
