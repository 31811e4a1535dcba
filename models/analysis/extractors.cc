#include "models/analysis/extractors.h"

#include "akin/v1/model.pb.h"
#include "models/embedding/embedding.h"
#include "models/format/model_file.h"
#include "models/genre/classifier.h"
#include "models/mcrbm/extractor.h"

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
  static absl::StatusOr<LoadedExtractor> Load(const v1::Model& model) {
    const v1::McRbmModel& proto = model.mcrbm();
    AKIN_ASSIGN_OR_RETURN(McRbmExtractor mcrbm, McRbmExtractor::FromProto(proto));
    return LoadedExtractor{
        std::make_unique<McRbmRole>(std::move(mcrbm), Digest(proto.SerializeAsString())),
        &proto.space()};
  }

  McRbmRole(McRbmExtractor mcrbm, std::string digest)
      : mcrbm_(std::move(mcrbm)), digest_(std::move(digest)) {}

  size_t dimensions() const override { return mcrbm_.dimensions(); }

  Extraction Extract(FrontEnds& front_ends) const override {
    return {DescribeOnce(mcrbm_, digest_, front_ends), std::nullopt};
  }

 private:
  const McRbmExtractor mcrbm_;
  const std::string digest_;
};

class BottleneckRole final : public Extractor {
 public:
  static absl::StatusOr<LoadedExtractor> Load(const v1::Model& model) {
    const v1::BottleneckModel& proto = model.bottleneck();
    AKIN_ASSIGN_OR_RETURN(Scattering scattering, ScatteringFor(proto.features()));
    AKIN_ASSIGN_OR_RETURN(
        GenreClassifier classifier,
        GenreClassifier::FromProto(proto, scattering.paths().size(),
                                   TrackStatistics::OfSilence(scattering).Joined().size()));
    return LoadedExtractor{
        std::make_unique<BottleneckRole>(std::move(scattering), std::move(classifier)),
        &proto.space()};
  }

  BottleneckRole(Scattering scattering, GenreClassifier classifier)
      : scattering_(std::move(scattering)), classifier_(std::move(classifier)) {}

  size_t dimensions() const override { return classifier_.extractor.output_count(); }
  std::vector<std::string> genres() const override { return classifier_.genres; }

  Extraction Extract(FrontEnds& front_ends) const override {
    Spectra& spectra = front_ends.spectra;
    const Matrix features = classifier_.Features(JoinRows(spectra.LogScattering(scattering_)));
    return {BottleneckDescriptor(features),
            classifier_.Predict(features, spectra.Statistics(scattering_).Joined())};
  }

 private:
  const Scattering scattering_;
  const GenreClassifier classifier_;
};

class DefaultRole final : public Extractor {
 public:
  static absl::StatusOr<LoadedExtractor> Load(const v1::Model& model) {
    const v1::EmbeddingModel& proto = model.embedding();
    AKIN_ASSIGN_OR_RETURN(Embedding embedding, Embedding::FromProto(proto));
    return LoadedExtractor{std::make_unique<DefaultRole>(std::move(embedding),
                                                         Digest(proto.mcrbm().SerializeAsString())),
                           &proto.space()};
  }

  DefaultRole(Embedding embedding, std::string mcrbm_digest)
      : embedding_(std::move(embedding)), mcrbm_digest_(std::move(mcrbm_digest)) {}

  size_t dimensions() const override { return embedding_.dimensions(); }

  Extraction Extract(FrontEnds& front_ends) const override {
    std::vector<float> activations;
    if (const auto& mcrbm = embedding_.mcrbm()) {
      activations = DescribeOnce(*mcrbm, mcrbm_digest_, front_ends);
    }
    return {embedding_.Describe(front_ends.spectra, std::move(activations)), std::nullopt};
  }

 private:
  const Embedding embedding_;
  const std::string mcrbm_digest_;
};

struct Loader {
  Role role;
  v1::Model::RoleCase payload;
  absl::StatusOr<LoadedExtractor> (*load)(const v1::Model&);
};

constexpr std::array kLoaders = {
    Loader{Role::kMcRbm, v1::Model::kMcrbm, McRbmRole::Load},
    Loader{Role::kBottleneck, v1::Model::kBottleneck, BottleneckRole::Load},
    Loader{Role::kDefault, v1::Model::kEmbedding, DefaultRole::Load},
};
static_assert(std::ranges::equal(kLoaders, kRoles, {}, &Loader::role));

}  // namespace

absl::StatusOr<Role> RoleOf(const v1::Model& model) {
  for (const Loader& loader : kLoaders) {
    if (loader.payload == model.role_case()) return loader.role;
  }
  return FailedPrecondition("not a kind of model that this release knows");
}

absl::StatusOr<LoadedExtractor> LoadExtractor(Role role, const v1::Model& model) {
  return kLoaders[static_cast<size_t>(role)].load(model);
}

}  // namespace akin
