#include "models/analysis/analyser.h"

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "akin/v1/model.pb.h"
#include "models/analysis/extractors.h"
#include "models/analysis/packing.h"
#include "models/analysis/sound_steps.h"
#include "models/format/model_file.h"
#include "models/math/kernels.h"

namespace akin {
namespace {

absl::Status Keep(Role role, const std::vector<float>& values, Analysis& analysis) {
  std::vector<float>& descriptor = analysis.descriptors[role];
  descriptor = RoundDescriptor(values);
  if (AllFinite(descriptor)) return absl::OkStatus();
  return absl::InternalError(absl::StrCat("the ", RoleName(role), " model overflowed"));
}

}  // namespace

Analyser::Analyser() = default;
Analyser::~Analyser() = default;

absl::StatusOr<std::shared_ptr<const Analyser>> Analyser::Create(const ModelFiles& files) {
  const std::shared_ptr<Analyser> analyser(new Analyser);
  analyser->predicting_role_ = PredictingRole(files);
  LoadedEncoders encoders;
  for (const auto& [role, bytes] : files) {
    AKIN_RETURN_IF_ERROR(WithContext(analyser->Load(role, bytes, encoders),
                                     absl::StrCat("the ", RoleName(role), " model")));
  }
  // Either way gives the same fingerprint, so it is taken of what is decoded anyway.
  std::set<Excerpting>& ways = analyser->excerptings_;
  analyser->fingerprint_way_ = ways.contains(Excerpting()) ? Excerpting() : kBriefExcerpting;
  ways.insert(analyser->fingerprint_way_);
  return analyser;
}

absl::Status Analyser::Load(Role role, const std::string& bytes, LoadedEncoders& encoders) {
  v1::Model model;
  AKIN_RETURN_IF_ERROR(Unseal(bytes, model));
  AKIN_ASSIGN_OR_RETURN(const Excerpting excerpting, ExcerptingOf(model));
  AKIN_ASSIGN_OR_RETURN(LoadedExtractor loaded, LoadExtractor(role, model, encoders));
  AKIN_ASSIGN_OR_RETURN(DescriptorSpace space,
                        DescriptorSpace::FromProto(*loaded.space, loaded.extractor->dimensions()));
  const v1::Provenance& origin = model.provenance();
  std::string trained_on =
      absl::StrFormat("%.1f h of %d files from %s", origin.audio_seconds() / 3600,
                      origin.file_count(), absl::StrJoin(origin.sources(), ", "));
  std::vector<std::string> genres;
  if (role == predicting_role_) genres = loaded.extractor->genres();
  models_.emplace(role, ModelSummary{Digest(bytes), std::move(space), std::move(trained_on),
                                     origin.settings(), std::move(genres), excerpting});
  extractors_.emplace(role, std::move(loaded.extractor));
  excerptings_.insert(excerpting);
  return absl::OkStatus();
}

absl::StatusOr<Analysis> Analyser::Analyse(const Sounds& sounds) const {
  Analysis analysis;
  for (const Excerpting& excerpting : excerptings_) {
    const auto sound = sounds.find(excerpting);
    if (sound == sounds.end()) {
      return FailedPrecondition("the audio was not heard in the ", excerpting.excerpt_count,
                                " excerpts of ", excerpting.excerpt_seconds,
                                " s that a model needs");
    }
    if (excerpting == fingerprint_way_) analysis.fingerprint = sound->second.fingerprint;
    FrontEnds front_ends(sound->second);
    for (const auto& [role, model] : models_) {
      if (model.excerpting != excerpting) continue;
      const Extractor& extractor = *extractors_.at(role);
      AKIN_RETURN_IF_ERROR(Keep(role, extractor.Describe(front_ends), analysis));
      if (role == predicting_role_) analysis.genre = extractor.Predict(front_ends);
    }
  }
  if (!std::ranges::all_of(analysis.genre.genres,
                           [](const GenreGuess& g) { return g.probability >= 0; })) {
    return absl::InternalError("the genre classifier overflowed");
  }
  return analysis;
}

absl::StatusOr<Analysis> Analyser::Analyse(const Sound& sound) const {
  Sounds sounds;
  for (const Excerpting& excerpting : excerptings_) sounds.emplace(excerpting, sound);
  return Analyse(sounds);
}

GenrePrediction Analyser::PredictGenre(const Sounds& sounds) const {
  if (!predicting_role_) return {};
  const auto sound = sounds.find(models_.at(*predicting_role_).excerpting);
  if (sound == sounds.end()) return {};
  FrontEnds front_ends(sound->second);
  return extractors_.at(*predicting_role_)->Predict(front_ends);
}

bool Analyser::IsWhole(const Analysis& analysis) const {
  return std::ranges::all_of(models_, [&](const auto& entry) {
    const auto& [role, model] = entry;
    const auto descriptor = analysis.descriptors.find(role);
    return descriptor != analysis.descriptors.end() && model.space.Fits(descriptor->second) &&
           (model.genres.empty() || !analysis.genre.genres.empty());
  });
}

}  // namespace akin
