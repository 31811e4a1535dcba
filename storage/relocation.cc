#include "storage/relocation.h"

#include <set>

#include "storage/changes.h"

namespace akin {
namespace {

bool IsUnder(const SourceName& name, const SourceName& prefix) {
  return name.origin == prefix.origin && name.uri.starts_with(prefix.uri);
}

absl::StatusOr<std::set<std::string>> UrisUnder(const CatalogueReader& catalogue,
                                                const SourceName& prefix) {
  std::set<std::string> uris;
  AKIN_RETURN_IF_ERROR(catalogue.ScanSources(prefix, "", [&](const SourceSummary& found) {
    uris.insert(uris.end(), found.source.name.uri);
    return true;
  }));
  return uris;
}

// Makes room for a file at its new place, if what is there is only a refusal, or a later addition
// of the same tracks. Those hand over their tags and edits, and what is known of the file.
absl::StatusOr<bool> Merge(CatalogueWriter& catalogue, const SourceName& name,
                           const SourceName& place) {
  AKIN_ASSIGN_OR_RETURN(const std::vector<Track> later, catalogue.read().TracksOf(place));
  AKIN_ASSIGN_OR_RETURN(std::vector<Track> tracks, catalogue.read().TracksOf(name));
  if (!later.empty()) {
    if (tracks.empty()) return false;
    AKIN_ASSIGN_OR_RETURN(Source source, SourceOf(catalogue.read(), tracks.front()));
    AKIN_ASSIGN_OR_RETURN(const Source newer, SourceOf(catalogue.read(), later.front()));
    if (source.audio_hash != newer.audio_hash) return false;
    for (const Track& twin : later) {
      const auto own = std::ranges::find(tracks, twin.recording, &Track::recording);
      if (own == tracks.end() || twin.is_damaged()) return false;
      Apply(twin.edits, own->edits);
      for (const auto& [label, value] : twin.labels) own->labels[label] = value;
      own->own = twin.own;
      own->is_missing &= twin.is_missing;
    }
    if (!newer.is_away) (source = newer).name = name;
    AKIN_RETURN_IF_ERROR(catalogue.Save(source, tracks));
  }
  AKIN_RETURN_IF_ERROR(catalogue.DeleteSource(place));
  return true;
}

}  // namespace

absl::StatusOr<Relocated> Relocate(CatalogueWriter& catalogue, const SourceName& from,
                                   const SourceName& to) {
  if (from == to) return InvalidArgument("the old place and the new one are the same");
  AKIN_ASSIGN_OR_RETURN(const std::set<std::string> moving, UrisUnder(catalogue.read(), from));
  AKIN_ASSIGN_OR_RETURN(const std::set<std::string> taken, UrisUnder(catalogue.read(), to));
  Relocated counts;
  std::vector<std::string> staying;
  for (const std::string& uri : moving) {
    const SourceName name{from.origin, uri};
    const SourceName place{to.origin, to.uri + uri.substr(from.uri.size())};
    if (place.uri.size() > kMaxUriBytes) return InvalidArgument("a URI would pass its limit");
    if (IsUnder(to, from) && IsUnder(name, to)) {
      staying.push_back(uri);
      continue;
    }
    bool has_room = !taken.contains(place.uri);
    // What is there may itself be about to move.
    if (!has_room && (IsUnder(to, from) || !IsUnder(place, from))) {
      AKIN_ASSIGN_OR_RETURN(has_room, Merge(catalogue, name, place));
      counts.merged_count += has_room ? 1 : 0;
    }
    ++(has_room ? counts.moved_count : counts.left_count);
    if (!has_room) staying.push_back(uri);
  }
  AKIN_RETURN_IF_ERROR(catalogue.RenameSources(from, to, staying));
  return counts;
}

}  // namespace akin
