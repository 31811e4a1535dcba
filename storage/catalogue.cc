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

absl::StatusOr<SourceName> CatalogueReader::Completed(SourceName name) const {
  if (!name.origin.empty()) return name;
  AKIN_ASSIGN_OR_RETURN(const std::vector<std::string> origins, OriginsOf(name.uri));
  if (!origins.empty()) name.origin = origins.front();
  if (origins.size() < 2 || name.origin.empty()) return name;
  return InvalidArgument("several origins have this URI, such as \"", origins[0], "\" and \"",
                         origins[1], "\"; name one");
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

absl::Status CatalogueWriter::SetNextModels(const ModelFiles& models) {
  for (const Role role : kRoles) AKIN_RETURN_IF_ERROR(DropModel(role, Stage::kNext));
  for (const auto& [role, file] : models) AKIN_RETURN_IF_ERROR(AddNextModel(role, file));
  return BeginEdition();
}

absl::Status CatalogueWriter::PromoteNextModels() {
  AKIN_ASSIGN_OR_RETURN(const ModelFiles next, read().Models(Stage::kNext));
  if (OustsGenreHead(next)) AKIN_RETURN_IF_ERROR(DropModel(Role::kGenreHead, Stage::kCurrent));
  for (const auto& [role, file] : next) {
    AKIN_RETURN_IF_ERROR(DropModel(role, Stage::kCurrent));
    AKIN_RETURN_IF_ERROR(PromoteModel(role));
  }
  return BeginEdition();
}

absl::Status NoSuchTrack(TrackId id) { return NotFound("there is no track with id ", id); }

absl::Status NeedsAnalysis(TrackId id) {
  return DataLoss("track ", id,
                  " has no usable analysis; send its file again with `akin add --again`");
}

}  // namespace akin
