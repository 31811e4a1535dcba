#include "storage/catalogue.h"

namespace akin {

absl::StatusOr<Track> CatalogueReader::GetPresentTrack(TrackId id) const {
  AKIN_ASSIGN_OR_RETURN(Track track, GetTrack(id));
  if (!track.is_missing) return track;
  return NotFound("track ", id, " is missing; it returns when `akin add` finds its audio");
}

absl::StatusOr<std::vector<Track>> CatalogueReader::PresentTracksOf(const SourceName& name) const {
  AKIN_ASSIGN_OR_RETURN(std::vector<Track> tracks, TracksOf(name));
  std::erase_if(tracks, [](const Track& track) { return track.is_missing; });
  return tracks;
}

absl::StatusOr<Analysis> CatalogueReader::GetAnalysis(TrackId id, const Analyser& analyser,
                                                      Stage stage) const {
  Analysis analysis;
  AKIN_ASSIGN_OR_RETURN(analysis.genre, GetPrediction(id, stage));
  AKIN_ASSIGN_OR_RETURN(analysis.fingerprint, GetFingerprint(id));
  for (const auto& [role, model] : analyser.models()) {
    AKIN_ASSIGN_OR_RETURN(analysis.descriptors[role], GetDescriptor(id, role, stage));
  }
  return analysis;
}

absl::Status NoSuchTrack(TrackId id) { return NotFound("there is no track with id ", id); }

absl::Status NeedsAnalysis(TrackId id) {
  return DataLoss("track ", id,
                  " has no usable analysis; send its file again with `akin add --again`");
}

}  // namespace akin
