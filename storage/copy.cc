#include "storage/copy.h"

namespace akin {
namespace {

constexpr size_t kSourcesPerBatch = 1000;

class Copier {
 public:
  Copier(const CatalogueReader& from, CatalogueWriter& to) : from_(from), to_(to) {}

  absl::Status Run() {
    for (const Stage stage : {Stage::kCurrent, Stage::kNext}) {
      AKIN_ASSIGN_OR_RETURN(const ModelFiles models, from_.Models(stage));
      for (const auto& [role, file] : models) roles_[stage].push_back(role);
      if (stage == Stage::kNext && !models.empty()) AKIN_RETURN_IF_ERROR(to_.SetNextModels(models));
    }
    AKIN_ASSIGN_OR_RETURN(const std::vector<std::string> origins, from_.Origins());
    for (const std::string& origin : origins) AKIN_RETURN_IF_ERROR(CopyOrigin(origin));
    AKIN_ASSIGN_OR_RETURN(const CatalogueCounts counts, from_.Counts());
    if (copied_count_ != counts.present_tracks + counts.missing_tracks)
      return DataLoss("some tracks belong to no file");
    AKIN_ASSIGN_OR_RETURN(const TrackId highest, from_.HighestId());
    return to_.ReserveIds(highest);
  }

 private:
  absl::Status CopyOrigin(const std::string& origin) {
    AKIN_ASSIGN_OR_RETURN(const std::string rules, from_.ScanRules(origin));
    if (!rules.empty()) AKIN_RETURN_IF_ERROR(to_.SaveScanRules(origin, rules));
    for (std::string after;;) {
      std::vector<Source> sources;
      AKIN_RETURN_IF_ERROR(from_.ScanSources({origin, ""}, after, [&](const SourceSummary& found) {
        sources.push_back(found.source);
        return sources.size() < kSourcesPerBatch;
      }));
      if (sources.empty()) return absl::OkStatus();
      std::vector<TrackId> ids;
      for (const Source& source : sources) {
        AKIN_ASSIGN_OR_RETURN(std::vector<Track> tracks, from_.TracksOf(source.name));
        AKIN_RETURN_IF_ERROR(to_.Save(source, tracks));
        for (const Track& track : tracks) ids.push_back(track.id);
      }
      from_.Prefetch(ids, std::nullopt);
      for (const TrackId id : ids) AKIN_RETURN_IF_ERROR(CopyParts(id));
      after = sources.back().name.uri;
    }
  }

  absl::Status CopyParts(TrackId id) {
    ++copied_count_;
    AKIN_ASSIGN_OR_RETURN(const Fingerprint fingerprint, from_.GetFingerprint(id));
    AKIN_RETURN_IF_ERROR(to_.SaveFingerprint(id, fingerprint));
    AKIN_ASSIGN_OR_RETURN(const auto earlier, from_.EarlierAudio(id));
    for (const auto& [hash, stamp] : earlier)
      AKIN_RETURN_IF_ERROR(to_.SaveEarlierAudio(id, {{}, stamp, hash, ""}));
    for (const auto& [stage, roles] : roles_) {
      if (stage == Stage::kNext) {
        AKIN_ASSIGN_OR_RETURN(const bool is_unheard, from_.AwaitsReindex(id));
        if (is_unheard) continue;
      }
      AKIN_ASSIGN_OR_RETURN(const GenrePrediction prediction, from_.GetPrediction(id, stage));
      AKIN_RETURN_IF_ERROR(to_.SavePrediction(id, stage, prediction));
      for (const Role role : roles) {
        AKIN_ASSIGN_OR_RETURN(const std::vector<float> descriptor,
                              from_.GetDescriptor(id, role, stage));
        AKIN_RETURN_IF_ERROR(to_.SaveDescriptor(id, role, stage, descriptor));
      }
    }
    return absl::OkStatus();
  }

  const CatalogueReader& from_;
  CatalogueWriter& to_;
  std::map<Stage, std::vector<Role>> roles_;
  int64_t copied_count_ = 0;
};

}  // namespace

absl::Status CopyLibrary(const CatalogueReader& from, CatalogueWriter& to) {
  return Copier(from, to).Run();
}

}  // namespace akin
