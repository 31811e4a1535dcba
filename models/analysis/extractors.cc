#include "models/analysis/extractors.h"

#include "akin/v1/model.pb.h"
#include "models/embedding/embedding.h"
#include "models/embedding/ingredients.h"
#include "models/format/model_file.h"
#include "models/genre/classifier.h"
#include "models/genre/head.h"
#include "models/mcrbm/extractor.h"
#include "models/traits/judge.h"

namespace akin {
namespace {

std::vector<float> DescribeOnce(const McRbmExtractor& mcrbm, const std::string& digest,
                                FrontEnds& front_ends) {
  std::vector<float>& descriptor = front_ends.mcrbm_descriptors[digest];
  if (descriptor.empty()) descriptor = mcrbm.Describe(front_ends.spectra.Mel(mcrbm.mel()));
  return descriptor;
}

class McRbmRole final : public Extractor {
 public:
  static absl::StatusOr<LoadedExtractor> Load(const v1::Model& model,
                                              LoadedEncoders& /*encoders*/) {
    const v1::McRbmModel& proto = model.mcrbm();
    AKIN_ASSIGN_OR_RETURN(McRbmExtractor mcrbm, McRbmExtractor::FromProto(proto));
    return LoadedExtractor{
        std::make_unique<McRbmRole>(std::move(mcrbm), Digest(proto.SerializeAsString())),
        &proto.space()};
  }

  McRbmRole(McRbmExtractor mcrbm, std::string digest)
      : mcrbm_(std::move(mcrbm)), digest_(std::move(digest)) {}

  size_t dimensions() const override { return mcrbm_.dimensions(); }

  std::vector<float> Describe(FrontEnds& front_ends) const override {
    return DescribeOnce(mcrbm_, digest_, front_ends);
  }

 private:
  const McRbmExtractor mcrbm_;
  const std::string digest_;
};

class BottleneckRole final : public Extractor {
 public:
  static absl::StatusOr<LoadedExtractor> Load(const v1::Model& model,
                                              LoadedEncoders& /*encoders*/) {
    const v1::BottleneckModel& proto = model.bottleneck();
    AKIN_ASSIGN_OR_RETURN(Scattering scattering, ScatteringFor(proto.features()));
    AKIN_ASSIGN_OR_RETURN(
        GenreClassifier classifier,
        GenreClassifier::FromProto(proto, scattering.paths().size(),
                                   TrackStatistics::OfSilence(scattering).Joined().size()));
    classifier.extractor.Freeze();
    return LoadedExtractor{
        std::make_unique<BottleneckRole>(std::move(scattering), std::move(classifier)),
        &proto.space()};
  }

  BottleneckRole(Scattering scattering, GenreClassifier classifier)
      : scattering_(std::move(scattering)), classifier_(std::move(classifier)) {}

  size_t dimensions() const override { return classifier_.extractor.output_count(); }
  std::vector<std::string> genres() const override { return classifier_.genres; }

  std::vector<float> Describe(FrontEnds& front_ends) const override {
    return BottleneckDescriptor(Features(front_ends));
  }

  GenrePrediction Predict(FrontEnds& front_ends) const override {
    return classifier_.Predict(Features(front_ends),
                               front_ends.spectra.Statistics(scattering_).Joined());
  }

 private:
  const Matrix& Features(FrontEnds& front_ends) const {
    Matrix& features = front_ends.bottleneck_features;
    if (features.rows() == 0) {
      features = classifier_.Features(JoinRows(front_ends.spectra.LogScattering(scattering_)));
    }
    return features;
  }

  const Scattering scattering_;
  const GenreClassifier classifier_;
};

class IngredientRole final : public Extractor {
 public:
  static absl::StatusOr<LoadedExtractor> Load(const v1::Model& model,
                                              LoadedEncoders& /*encoders*/) {
    const v1::IngredientModel& proto = model.ingredients();
    AKIN_ASSIGN_OR_RETURN(IngredientEmbedding embedding, IngredientEmbedding::FromProto(proto));
    return LoadedExtractor{std::make_unique<IngredientRole>(
                               std::move(embedding), Digest(proto.mcrbm().SerializeAsString())),
                           &proto.space()};
  }

  IngredientRole(IngredientEmbedding embedding, std::string mcrbm_digest)
      : embedding_(std::move(embedding)), mcrbm_digest_(std::move(mcrbm_digest)) {}

  size_t dimensions() const override { return embedding_.dimensions(); }

  std::vector<float> Describe(FrontEnds& front_ends) const override {
    std::vector<float> activations;
    if (const auto& mcrbm = embedding_.mcrbm()) {
      activations = DescribeOnce(*mcrbm, mcrbm_digest_, front_ends);
    }
    return embedding_.Describe(front_ends.spectra, std::move(activations));
  }

 private:
  const IngredientEmbedding embedding_;
  const std::string mcrbm_digest_;
};

// An encoder that runs once for a sound, however many models carry it.
struct SharedEncoder {
  static absl::StatusOr<SharedEncoder> FromProto(const v1::Encoder& proto, LoadedEncoders& loaded) {
    std::string digest = Digest(proto.SerializeAsString());
    std::shared_ptr<const Encoder>& shared = loaded.by_digest[digest];
    if (shared == nullptr) {
      AKIN_ASSIGN_OR_RETURN(Encoder encoder, Encoder::FromProto(proto));
      encoder.network.Freeze();
      shared = std::make_shared<Encoder>(std::move(encoder));
    }
    return SharedEncoder{shared, std::move(digest)};
  }

  const Matrix& Features(FrontEnds& front_ends) const {
    Matrix& features = front_ends.encoder_features[digest];
    if (features.rows() == 0) features = encoder->Features(front_ends.spectra.Mel(encoder->mel));
    return features;
  }

  std::shared_ptr<const Encoder> encoder;
  std::string digest;
};

class EmbeddingRole final : public Extractor {
 public:
  static absl::StatusOr<LoadedExtractor> Load(const v1::Model& model, LoadedEncoders& encoders) {
    const v1::EmbeddingModel& proto = model.embedding();
    AKIN_ASSIGN_OR_RETURN(SharedEncoder shared,
                          SharedEncoder::FromProto(proto.encoder(), encoders));
    AKIN_ASSIGN_OR_RETURN(Embedding embedding, Embedding::FromProto(proto, *shared.encoder));
    return LoadedExtractor{std::make_unique<EmbeddingRole>(std::move(shared), std::move(embedding)),
                           &proto.space()};
  }

  EmbeddingRole(SharedEncoder encoder, Embedding embedding)
      : encoder_(std::move(encoder)), embedding_(std::move(embedding)) {}

  size_t dimensions() const override { return embedding_.dimensions(); }

  std::vector<float> Describe(FrontEnds& front_ends) const override {
    return embedding_.Describe(SoundSummary::Of(front_ends.spectra.Mel(encoder_.encoder->mel),
                                                encoder_.Features(front_ends)));
  }

 private:
  const SharedEncoder encoder_;
  const Embedding embedding_;
};

class GenreHeadRole final : public Extractor {
 public:
  static absl::StatusOr<LoadedExtractor> Load(const v1::Model& model, LoadedEncoders& encoders) {
    const v1::GenreModel& proto = model.genre();
    AKIN_ASSIGN_OR_RETURN(SharedEncoder shared,
                          SharedEncoder::FromProto(proto.encoder(), encoders));
    AKIN_ASSIGN_OR_RETURN(GenreHead head,
                          GenreHead::FromProto(proto, shared.encoder->feature_count()));
    return LoadedExtractor{std::make_unique<GenreHeadRole>(std::move(shared), std::move(head)),
                           &proto.space()};
  }

  GenreHeadRole(SharedEncoder encoder, GenreHead head)
      : encoder_(std::move(encoder)), head_(std::move(head)) {}

  size_t dimensions() const override { return head_.classifier.output_count(); }
  std::vector<std::string> genres() const override { return head_.genres; }

  std::vector<float> Describe(FrontEnds& front_ends) const override {
    return head_.Describe(encoder_.Features(front_ends));
  }

  GenrePrediction Predict(FrontEnds& front_ends) const override {
    return head_.Predict(encoder_.Features(front_ends));
  }

 private:
  const SharedEncoder encoder_;
  const GenreHead head_;
};

class TraitsRole final : public Extractor {
 public:
  static absl::StatusOr<LoadedExtractor> Load(const v1::Model& model, LoadedEncoders& encoders) {
    const v1::TraitsModel& proto = model.traits();
    AKIN_ASSIGN_OR_RETURN(SharedEncoder shared,
                          SharedEncoder::FromProto(proto.encoder(), encoders));
    AKIN_ASSIGN_OR_RETURN(TraitJudge judge,
                          TraitJudge::FromProto(proto, shared.encoder->feature_count()));
    return LoadedExtractor{std::make_unique<TraitsRole>(std::move(shared), std::move(judge)),
                           &proto.space()};
  }

  TraitsRole(SharedEncoder encoder, TraitJudge judge)
      : encoder_(std::move(encoder)), judge_(std::move(judge)) {}

  size_t dimensions() const override { return Traits::kDimensions; }

  std::vector<float> Describe(FrontEnds& front_ends) const override {
    const MelSpectrogram& mel = encoder_.encoder->mel;
    Spectra& spectra = front_ends.spectra;
    return judge_
        .Judge(TraitEvidence::Of(spectra.sound(), mel.settings(), spectra.Mel(mel),
                                 encoder_.Features(front_ends)))
        .ToDescriptor();
  }

 private:
  const SharedEncoder encoder_;
  const TraitJudge judge_;
};

struct Loader {
  Role role;
  v1::Model::RoleCase payload;
  absl::StatusOr<LoadedExtractor> (*load)(const v1::Model&, LoadedEncoders&);
};

constexpr std::array kLoaders = {
    Loader{Role::kMcRbm, v1::Model::kMcrbm, McRbmRole::Load},
    Loader{Role::kBottleneck, v1::Model::kBottleneck, BottleneckRole::Load},
    Loader{Role::kDefault, v1::Model::kIngredients, IngredientRole::Load},
    Loader{Role::kDefault, v1::Model::kEmbedding, EmbeddingRole::Load},
    Loader{Role::kGenreHead, v1::Model::kGenre, GenreHeadRole::Load},
    Loader{Role::kTraits, v1::Model::kTraits, TraitsRole::Load},
};

}  // namespace

absl::StatusOr<Role> RoleOf(const v1::Model& model) {
  for (const Loader& loader : kLoaders) {
    if (loader.payload == model.role_case()) return loader.role;
  }
  return FailedPrecondition("not a kind of model that this release knows");
}

absl::StatusOr<LoadedExtractor> LoadExtractor(Role role, const v1::Model& model,
                                              LoadedEncoders& encoders) {
  for (const Loader& loader : kLoaders) {
    if (loader.role == role && loader.payload == model.role_case())
      return loader.load(model, encoders);
  }
  return DataLoss("damaged model: it is not of this role");
}

}  // namespace akin
