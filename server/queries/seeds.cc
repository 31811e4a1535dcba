#include "server/queries/seeds.h"

#include <algorithm>

#include "common/attribute_fields.h"
#include "common/limits.h"
#include "common/text.h"
#include "models/math/random.h"
#include "server/library/filters.h"
#include "server/library/messages.h"
#include "server/library/named_sources.h"
#include "server/library/text_search.h"

namespace akin {
namespace {

// For each anchor that a group is to have, before it settles for fewer.
constexpr size_t kTriesPerAnchor = 8;

absl::StatusOr<ResolvedSeed> FromTrack(const SeedResolver& resolver, TrackId id) {
  AKIN_ASSIGN_OR_RETURN(Anchor anchor, resolver.AnchorOf(id));
  const Facets facets = FacetsOf(anchor.track);
  return ResolvedSeed{{std::move(anchor)}, {facets}};
}

absl::StatusOr<ResolvedSeed> FromDescription(const SeedResolver& resolver,
                                             const v1::Description& description) {
  AKIN_ASSIGN_OR_RETURN(const ModelSummary* model, resolver.library.Model(resolver.role));
  if (description.model_id() != model->id) {
    return FailedPrecondition("a description is not from the library's ", RoleName(resolver.role),
                              " model, ", model->id);
  }
  std::vector<float> values(description.values().begin(), description.values().end());
  if (!model->space.Fits(values)) {
    return InvalidArgument("a description has the wrong size, or values that are not finite");
  }
  Anchor anchor{{std::move(values), description.recording()},
                Fingerprint(description.fingerprint()),
                {},
                !description.is_not_music()};
  for (const Attribute& attribute : kAttributes)
    anchor.track.own[attribute] =
        Value::OfTag(attribute, FieldOf(description.track(), attribute).ToString());
  Value& artist = anchor.track.own[kArtist] = Value::OfTag(kArtist, description.artist());
  artist.SetNames({description.track().artists().begin(), description.track().artists().end()});
  anchor.track.recording = description.recording();

  AKIN_ASSIGN_OR_RETURN(const SourceName name, ParseSource(description.source()));
  AKIN_ASSIGN_OR_RETURN(std::vector<Track> tracks, resolver.catalogue.PresentTracksOf(name));
  AKIN_ASSIGN_OR_RETURN(const TimeRange range, ParseRange(description.range()));
  // Cuts meet end to end, and touching one is not being in it.
  std::erase_if(tracks, [&](const Track& track) {
    return track.start_seconds + 0.01 > range.end_seconds ||
           track.start_seconds + track.duration_seconds() - 0.01 < range.start_seconds;
  });
  // The library's tags may be edits, which count for more than the file's.
  if (tracks.size() == 1) anchor.track = tracks.front();
  if (tracks.size() > 1) artist = tracks.front()[kArtist];
  ResolvedSeed seed{{std::move(anchor)}, {}};
  std::ranges::transform(tracks, std::back_inserter(seed.members), FacetsOf);
  return seed;
}

absl::StatusOr<std::vector<Facets>> MembersOf(const SeedResolver& resolver,
                                              const v1::Seed::Group& group) {
  AKIN_RETURN_IF_ERROR(CheckSize("ids in a group", group.track_ids_size(), kMaxListedTracks));
  std::vector<Facets> members;
  if (group.track_ids().empty() && group.criteria().ByteSizeLong() == 0) return members;
  v1::Filter message;
  *message.mutable_include() = group.criteria();
  AKIN_ASSIGN_OR_RETURN(const Filter filter, ParseFilter(resolver.library, message));
  Sieve sieve(filter);
  AKIN_RETURN_IF_ERROR(resolver.library.FindSources(sieve));
  if (group.track_ids().empty()) {
    resolver.index.ForEach(
        sieve, [&](const Facets& track, CodeView /*code*/) { members.push_back(track); });
    std::ranges::sort(members, {}, &Facets::id);
    return members;
  }
  absl::flat_hash_set<TrackId> listed;
  for (Facets& track : resolver.index.Find(
           {group.track_ids().data(), group.track_ids().data() + group.track_ids_size()})) {
    if (listed.insert(track.id).second && sieve.Passes(track)) members.push_back(std::move(track));
  }
  return members;
}

// A random sample, which does not depend on the order of adding.
absl::StatusOr<std::vector<Anchor>> SampleAnchors(const SeedResolver& resolver,
                                                  const std::vector<Facets>& members,
                                                  size_t count) {
  double mean_seconds = 0;
  for (const Facets& track : members) mean_seconds += track.number(kDuration) / members.size();
  std::map<uint64_t, TrackId> drawn;
  for (const Facets& track : members) {
    if (IsJingle(track.number(kDuration), mean_seconds)) continue;
    drawn.emplace(Random(resolver.random_seed, track.recording).Next(), track.id);
    if (drawn.size() > kTriesPerAnchor * count) drawn.erase(std::prev(drawn.end()));
  }
  std::vector<Anchor> music;
  std::vector<Anchor> other;
  for (const auto& [lot, id] : drawn) {
    if (music.size() == count) break;
    absl::StatusOr<Anchor> anchor = resolver.AnchorOf(id);
    // It has gone since the index saw it.
    if (absl::IsNotFound(anchor.status())) continue;
    AKIN_RETURN_IF_ERROR(anchor.status());
    (anchor->is_music ? music : other).push_back(*std::move(anchor));
  }
  if (music.size() >= other.size()) return music;
  other.resize(std::min(other.size(), count));
  return other;
}

absl::StatusOr<ResolvedSeed> FromGroup(const SeedResolver& resolver, const v1::Seed::Group& group,
                                       size_t anchor_count) {
  ResolvedSeed seed{{}, {}, true};
  AKIN_ASSIGN_OR_RETURN(seed.members, MembersOf(resolver, group));
  if (anchor_count == 0) return seed;
  AKIN_ASSIGN_OR_RETURN(seed.anchors, SampleAnchors(resolver, seed.members, anchor_count));
  if (!seed.anchors.empty()) return seed;
  const v1::Criteria& wanted = group.criteria();
  if (wanted.albums_size() + wanted.artists_size() != 1)
    return NotFound("the library has no track of that folder, list or group");
  return NotFound("the library has no ", wanted.albums().empty() ? "artist" : "album",
                  " whose whole name is \"",
                  CleanText(wanted.albums().empty() ? wanted.artists(0) : wanted.albums(0), 100),
                  "\"");
}

absl::StatusOr<ResolvedSeed> FromSource(const SeedResolver& resolver, const v1::Source& source,
                                        size_t anchor_count) {
  AKIN_ASSIGN_OR_RETURN(const auto tracks, TracksOfSource(resolver.catalogue, source, false));
  if (tracks.size() == 1) return FromTrack(resolver, tracks.front().id);
  v1::Seed::Group cuts;
  for (const Track& track : tracks) cuts.add_track_ids(track.id);
  return FromGroup(resolver, cuts, anchor_count);
}

}  // namespace

absl::StatusOr<ResolvedSeed> SeedResolver::Resolve(const v1::Seed& seed,
                                                   size_t anchor_count) const {
  switch (seed.seed_case()) {
    case v1::Seed::kTrackId:
      return FromTrack(*this, seed.track_id());
    case v1::Seed::kDescription:
      return FromDescription(*this, seed.description());
    case v1::Seed::kText: {
      AKIN_ASSIGN_OR_RETURN(const Track track, FindByText(library, seed.text()));
      return FromTrack(*this, track.id);
    }
    case v1::Seed::kGroup:
      return FromGroup(*this, seed.group(), anchor_count);
    case v1::Seed::kSource:
      return FromSource(*this, seed.source(), anchor_count);
    case v1::Seed::SEED_NOT_SET:
      break;
  }
  return InvalidArgument("a seed is empty");
}

absl::StatusOr<Anchor> SeedResolver::AnchorOf(TrackId id) const {
  catalogue.Prefetch({&id, 1}, std::nullopt);
  Anchor anchor;
  AKIN_ASSIGN_OR_RETURN(anchor.track, catalogue.GetPresentTrack(id));
  AKIN_ASSIGN_OR_RETURN(anchor.probe.descriptor,
                        ReadDescriptor(catalogue, id, role, index.space()));
  if (anchor.probe.descriptor.empty()) return NeedsAnalysis(id);
  anchor.probe.recording = anchor.track.recording;
  AKIN_ASSIGN_OR_RETURN(anchor.fingerprint, OrNoted(library, id, catalogue.GetFingerprint(id)));
  AKIN_ASSIGN_OR_RETURN(anchor.is_music, IsMusic(library, catalogue, id));
  return anchor;
}

absl::StatusOr<bool> IsMusic(const Library& library, const CatalogueReader& catalogue, TrackId id) {
  AKIN_ASSIGN_OR_RETURN(const GenrePrediction prediction,
                        OrNoted(library, id, catalogue.GetPrediction(id, Stage::kCurrent)));
  return prediction.IsMusic();
}

}  // namespace akin
