#include "storage/model_changes.h"

#include "storage/changes.h"

namespace akin {
namespace {

constexpr size_t kTracksPerBatch = 1000;

absl::Status Switch(CatalogueWriter& catalogue, const ModelFiles& next, Track& track) {
  const CatalogueReader& read = catalogue.read();
  AKIN_ASSIGN_OR_RETURN(const bool is_unheard, read.AwaitsReindex(track.id));
  if (is_unheard) {
    for (const auto& [role, file] : next)
      AKIN_RETURN_IF_ERROR(catalogue.SaveDescriptor(track.id, role, Stage::kNext, {}));
    AKIN_RETURN_IF_ERROR(TidySource(catalogue, track.source, true));
  }
  const Attributes before = track.own;
  if (PredictingRole(next)) {
    AKIN_ASSIGN_OR_RETURN(const GenrePrediction genre, read.GetPrediction(track.id, Stage::kNext));
    AKIN_RETURN_IF_ERROR(catalogue.SavePrediction(track.id, Stage::kCurrent, genre));
    track.own[kPredictedGenre] = Value::OfName(genre.SureGenre());
  }
  if (next.contains(Role::kTraits)) {
    AKIN_ASSIGN_OR_RETURN(const std::vector<float> traits,
                          read.GetDescriptor(track.id, Role::kTraits, Stage::kNext));
    SetTraitAttributes(traits, track.own);
  }
  if (track.own == before) return absl::OkStatus();
  AKIN_ASSIGN_OR_RETURN(const Source source, SourceOf(read, track));
  return catalogue.Save(source, {&track, 1});
}

}  // namespace

absl::Status SwitchToNextModels(CatalogueWriter& catalogue) {
  AKIN_ASSIGN_OR_RETURN(const ModelFiles next, catalogue.read().Models(Stage::kNext));
  for (TrackId after = 0;;) {
    std::vector<Track> batch;
    AKIN_RETURN_IF_ERROR(catalogue.read().ScanTracks(after, [&](Track track) {
      batch.push_back(std::move(track));
      return batch.size() < kTracksPerBatch;
    }));
    if (batch.empty()) return catalogue.PromoteNextModels();
    for (Track& track : batch) AKIN_RETURN_IF_ERROR(Switch(catalogue, next, track));
    after = batch.back().id;
  }
}

}  // namespace akin
