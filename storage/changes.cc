#include "storage/changes.h"

namespace akin {
namespace {

absl::StatusOr<std::vector<Track>> TargetsOf(const CatalogueReader& catalogue,
                                             const TrackEdit& edit) {
  if (const auto* name = std::get_if<SourceName>(&edit.target)) {
    AKIN_ASSIGN_OR_RETURN(const SourceName whole, catalogue.Completed(*name));
    return catalogue.PresentTracksOf(whole);
  }
  AKIN_ASSIGN_OR_RETURN(Track track, catalogue.GetTrack(std::get<TrackId>(edit.target)));
  return std::vector{std::move(track)};
}

// Whether `mark` changes if a track is missing.
absl::StatusOr<bool> Turns(const CatalogueReader& catalogue, const Source& source,
                           const Track& track, Mark mark) {
  if (mark != Mark::kReturned) return mark != Mark::kAway && !track.is_missing;
  // Those that an earlier version of the file left behind stay missing.
  AKIN_ASSIGN_OR_RETURN(auto stamps, catalogue.EarlierAudio(track.id));
  return track.is_missing && stamps[source.audio_hash] == source.stamp;
}

}  // namespace

absl::StatusOr<bool> Edit(CatalogueWriter& catalogue, const TrackEdit& edit) {
  AKIN_ASSIGN_OR_RETURN(std::vector<Track> tracks, TargetsOf(catalogue.read(), edit));
  if (tracks.empty()) return false;
  for (Track& track : tracks) {
    if (edit.clears_labels || (edit.reset && track.has_damaged_edits)) track.labels.clear();
    if (edit.reset) {
      track.edits = {};
      track.has_damaged_edits = false;
    }
    Apply(edit.tags, track.edits);
    AKIN_RETURN_IF_ERROR(
        WithContext(ApplyLabels(edit.labels, track.labels), absl::StrCat("track ", track.id)));
  }
  AKIN_ASSIGN_OR_RETURN(const Source source, SourceOf(catalogue.read(), tracks.front()));
  AKIN_RETURN_IF_ERROR(catalogue.Save(source, tracks));
  return true;
}

bool MayReturn(const Source& source, const std::string& stamp) {
  return source.is_away && source.failure.empty() && !stamp.empty() && source.stamp == stamp;
}

bool MayKeepContent(const Source& source) {
  return source.failure.empty() && !source.stamp.empty() && !source.content.empty();
}

absl::StatusOr<int> MarkSource(CatalogueWriter& catalogue, const SourceName& name,
                               const std::string& stamp, Mark mark, const std::string& content) {
  AKIN_ASSIGN_OR_RETURN(const auto found, catalogue.read().FindSource(name));
  if (!found) return 0;
  Source source = found->source;
  const bool is_meant =
      mark != Mark::kReturned
          ? stamp.empty() || stamp == source.stamp
          : MayReturn(source, stamp) || (MayKeepContent(source) && content == source.content);
  if (!is_meant) return 0;
  AKIN_ASSIGN_OR_RETURN(std::vector<Track> tracks, catalogue.read().TracksOf(name));
  if (mark == Mark::kMissing && tracks.empty()) return ForgetSource(catalogue, name);

  int turned_count = 0;
  for (Track& track : tracks) {
    AKIN_ASSIGN_OR_RETURN(const bool turns, Turns(catalogue.read(), source, track, mark));
    if (!turns) continue;
    track.is_missing = !track.is_missing;
    if (track.is_missing) AKIN_RETURN_IF_ERROR(catalogue.SaveEarlierAudio(track.id, source));
    ++turned_count;
  }
  if (mark == Mark::kReturned) source.stamp = stamp;
  source.is_away = mark == Mark::kAway || mark == Mark::kMissing;
  // A stamp must stand either for a refusal, or for tracks that kReturned can bring back.
  const bool is_refused = !source.failure.empty();
  if (mark == (is_refused ? Mark::kMissing : Mark::kUnreadable)) source.stamp = source.failure = "";
  const bool is_only_restamped =
      mark == Mark::kReturned && !found->source.is_away && found->missing_count == 0;
  AKIN_RETURN_IF_ERROR(catalogue.Save(source, is_only_restamped ? std::span<Track>() : tracks));
  return turned_count;
}

absl::Status PutFailure(CatalogueWriter& catalogue, const SourceName& name,
                        const std::string& stamp, const std::string& failure) {
  AKIN_ASSIGN_OR_RETURN(const auto found, catalogue.read().FindSource(name));
  Source source = found.value_or(SourceSummary()).source;
  source.name = name;
  source.stamp = stamp;
  source.failure = failure;
  return catalogue.Save(source, {});
}

absl::Status ForgetTrack(CatalogueWriter& catalogue, TrackId id) {
  AKIN_ASSIGN_OR_RETURN(const Track track, catalogue.read().GetTrack(id));
  AKIN_ASSIGN_OR_RETURN(const Source source, SourceOf(catalogue.read(), track));
  AKIN_ASSIGN_OR_RETURN(const auto audio, AudioOf(catalogue.read(), track, source));
  AKIN_RETURN_IF_ERROR(catalogue.DeleteTrack(id));
  return TidySource(catalogue, track.source, audio.contains(source.audio_hash));
}

absl::StatusOr<int> ForgetSource(CatalogueWriter& catalogue, const SourceName& name) {
  AKIN_ASSIGN_OR_RETURN(const std::vector<Track> tracks, catalogue.read().TracksOf(name));
  AKIN_RETURN_IF_ERROR(catalogue.DeleteSource(name));
  return static_cast<int>(tracks.size());
}

absl::StatusOr<std::set<std::string>> AudioOf(const CatalogueReader& catalogue, const Track& track,
                                              const Source& source) {
  AKIN_ASSIGN_OR_RETURN(const auto earlier, catalogue.EarlierAudio(track.id));
  std::set<std::string> hashes;
  for (const auto& [hash, stamp] : earlier) hashes.insert(hash);
  if (!track.is_missing) hashes.insert(source.audio_hash);
  return hashes;
}

absl::Status TidySource(CatalogueWriter& catalogue, const SourceName& name, bool was_in_file) {
  AKIN_ASSIGN_OR_RETURN(auto found, catalogue.read().FindSource(name));
  if (!found) return absl::OkStatus();
  Source& source = found->source;
  if (found->present_count + found->missing_count == 0) {
    if (source.failure.empty() || source.is_away) return catalogue.DeleteSource(name);
    source.audio_hash.clear();
  } else if (was_in_file && source.failure.empty()) {
    source.stamp.clear();
  }
  return catalogue.Save(source, {});
}

absl::StatusOr<Source> SourceOf(const CatalogueReader& catalogue, const Track& track) {
  AKIN_ASSIGN_OR_RETURN(auto found, catalogue.FindSource(track.source));
  if (!found) return DataLoss("the file name of track ", track.id, " is damaged");
  return std::move(found->source);
}

}  // namespace akin
