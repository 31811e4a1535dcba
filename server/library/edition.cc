#include "server/library/edition.h"

namespace akin {
namespace {

bool IsDamagedModel(const std::string& file) {
  ModelFiles parsed;
  return file.empty() || absl::IsDataLoss(AddModelFile(file, parsed));
}

}  // namespace

absl::StatusOr<std::vector<float>> ReadDescriptor(const CatalogueReader& catalogue, TrackId id,
                                                  Role role, const DescriptorSpace& space) {
  AKIN_ASSIGN_OR_RETURN(std::vector<float> descriptor,
                        catalogue.GetDescriptor(id, role, Stage::kCurrent));
  if (!descriptor.empty() && !space.Fits(descriptor)) return NeedsAnalysis(id);
  return descriptor;
}

absl::StatusOr<Edition> Edition::Of(ModelFiles models, const ModelFiles& next_models) {
  if (models.empty()) return DataLoss("it has no model");
  Edition edition;
  auto analyser = Analyser::Create(models);
  if (!analyser.ok()) {
    for (const auto& [role, file] : models) {
      if (IsDamagedModel(file)) edition.damaged_roles.insert(role);
    }
    for (const Role role : edition.damaged_roles) models.erase(role);
    if (!models.empty() && !edition.damaged_roles.empty()) analyser = Analyser::Create(models);
  }
  AKIN_ASSIGN_OR_RETURN(edition.analyser, std::move(analyser));
  if (!next_models.empty()) {
    AKIN_ASSIGN_OR_RETURN(edition.next_analyser, Analyser::Create(next_models));
  }
  return edition;
}

absl::StatusOr<Edition> Edition::Of(const Catalogue& catalogue) {
  Damage damage;
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, catalogue.Read(damage, NeverCancelled));
  AKIN_ASSIGN_OR_RETURN(ModelFiles models, snapshot->Models(Stage::kCurrent));
  AKIN_ASSIGN_OR_RETURN(const ModelFiles next_models, snapshot->Models(Stage::kNext));
  AKIN_ASSIGN_OR_RETURN(Edition edition, Of(std::move(models), next_models));
  edition.number = snapshot->Edition().value_or(0);
  return edition;
}

}  // namespace akin
