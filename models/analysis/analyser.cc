#include "models/analysis/analyser.h"

#include <optional>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "akin/v1/model.pb.h"
#include "models/embedding/embedding.h"
#include "models/features/spectra.h"
#include "models/format/model_file.h"
#include "models/genre/classifier.h"
#include "models/math/half.h"
#include "models/math/kernels.h"
#include "models/mcrbm/extractor.h"

namespace akin {

namespace {

struct GenreModel {
  Scattering scattering;
  GenreClassifier classifier;

  static absl::StatusOr<GenreModel> FromProto(const v1::BottleneckModel& proto) {
    AKIN_ASSIGN_OR_RETURN(Scattering scattering, ScatteringFor(proto.features()));
    AKIN_ASSIGN_OR_RETURN(
        GenreClassifier classifier,
        GenreClassifier::FromProto(proto, scattering.paths().size(),
                                   TrackStatistics::OfSilence(scattering).Joined().size()));
    return GenreModel{std::move(scattering), std::move(classifier)};
  }

  void Analyse(Spectra& spectra, Analysis& analysis) const {
    const Matrix features = classifier.Features(JoinRows(spectra.LogScattering(scattering)));
    analysis.descriptors[Role::kBottleneck] = BottleneckDescriptor(features);
    analysis.genre = classifier.Predict(features, spectra.Statistics(scattering).Joined());
  }
};

}  // namespace

struct Analyser::Extractors {
  std::optional<McRbmExtractor> mcrbm;
  std::optional<GenreModel> genre;
  std::optional<Embedding> embedding;
  // Of the two mcRBMs, which are usually the same and then run once.
  std::string mcrbm_digest;
  std::string embedded_mcrbm_digest;
};

Analyser::Analyser() : extractors_(std::make_unique<Extractors>()) {}
Analyser::~Analyser() = default;

absl::StatusOr<std::shared_ptr<const Analyser>> Analyser::Create(const ModelFiles& files) {
  const std::shared_ptr<Analyser> analyser(new Analyser);
  for (const auto& [role, bytes] : files) {
    AKIN_RETURN_IF_ERROR(
        WithContext(analyser->Load(role, bytes), absl::StrCat("the ", RoleName(role), " model")));
  }
  return analyser;
}

absl::Status Analyser::Load(Role role, const std::string& bytes) {
  v1::Model model;
  AKIN_RETURN_IF_ERROR(Unseal(bytes, model));
  if (model.sound_version() != kSoundVersion) {
    return FailedPrecondition("it needs front end ", model.sound_version(),
                              ", which this release does not have");
  }
  const v1::DescriptorSpace* stored_space = nullptr;
  size_t dimensions = 0;
  switch (role) {
    case Role::kMcRbm: {
      AKIN_ASSIGN_OR_RETURN(extractors_->mcrbm, McRbmExtractor::FromProto(model.mcrbm()));
      extractors_->mcrbm_digest = Digest(model.mcrbm().SerializeAsString());
      stored_space = &model.mcrbm().space();
      dimensions = extractors_->mcrbm->dimensions();
      break;
    }
    case Role::kDefault: {
      AKIN_ASSIGN_OR_RETURN(extractors_->embedding, Embedding::FromProto(model.embedding()));
      extractors_->embedded_mcrbm_digest = Digest(model.embedding().mcrbm().SerializeAsString());
      stored_space = &model.embedding().space();
      dimensions = extractors_->embedding->dimensions();
      break;
    }
    case Role::kBottleneck: {
      AKIN_ASSIGN_OR_RETURN(extractors_->genre, GenreModel::FromProto(model.bottleneck()));
      stored_space = &model.bottleneck().space();
      dimensions = extractors_->genre->classifier.extractor.output_count();
      break;
    }
  }
  AKIN_ASSIGN_OR_RETURN(DescriptorSpace space,
                        DescriptorSpace::FromProto(*stored_space, dimensions));
  const v1::Provenance& origin = model.provenance();
  std::string trained_on =
      absl::StrFormat("%.1f h of %d files from %s", origin.audio_seconds() / 3600,
                      origin.file_count(), absl::StrJoin(origin.sources(), ", "));
  models_.emplace(
      role, ModelSummary{Digest(bytes),
                         std::move(space),
                         std::move(trained_on),
                         origin.settings(),
                         {model.bottleneck().genres().begin(), model.bottleneck().genres().end()}});
  return absl::OkStatus();
}

absl::StatusOr<Analysis> Analyser::Analyse(const Sound& sound) const {
  Analysis analysis;
  analysis.fingerprint = Fingerprint::Of(sound);
  Spectra spectra(sound);
  if (const auto& mcrbm = extractors_->mcrbm) {
    analysis.descriptors[Role::kMcRbm] = mcrbm->Describe(spectra.Mel(mcrbm->mel()));
  }
  if (const auto& embedding = extractors_->embedding) {
    std::vector<float> activations;
    if (const auto& own = embedding->mcrbm()) {
      activations = extractors_->embedded_mcrbm_digest == extractors_->mcrbm_digest
                        ? analysis.descriptors.at(Role::kMcRbm)
                        : own->Describe(spectra.Mel(own->mel()));
    }
    analysis.descriptors[Role::kDefault] = embedding->Describe(spectra, std::move(activations));
  }
  if (extractors_->genre) extractors_->genre->Analyse(spectra, analysis);
  if (!std::ranges::all_of(analysis.genre.genres,
                           [](const GenreGuess& g) { return g.probability >= 0; })) {
    return absl::InternalError("the genre classifier overflowed");
  }
  for (auto& [role, descriptor] : analysis.descriptors) {
    descriptor = DecodeHalves(EncodeHalves(descriptor));
    if (!AllFinite(descriptor)) {
      return absl::InternalError(absl::StrCat("the ", RoleName(role), " model overflowed"));
    }
  }
  return analysis;
}

bool Analyser::IsWhole(const Analysis& analysis) const {
  return !(extractors_->genre && analysis.genre.genres.empty()) &&
         std::ranges::all_of(models_, [&](const auto& model) {
           const auto descriptor = analysis.descriptors.find(model.first);
           return descriptor != analysis.descriptors.end() &&
                  descriptor->second.size() == model.second.space.dimensions() &&
                  AllFinite(descriptor->second);
         });
}

GenrePrediction Analyser::PredictGenre(const Sound& sound) const {
  Analysis analysis;
  Spectra spectra(sound);
  if (extractors_->genre) extractors_->genre->Analyse(spectra, analysis);
  return analysis.genre;
}

}  // namespace akin
