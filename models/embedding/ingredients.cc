#include "models/embedding/ingredients.h"

#include <cmath>

#include "akin/v1/model.pb.h"
#include "models/math/kernels.h"

namespace akin {

static_assert(static_cast<int>(Ingredient::kMcRbm) == v1::IngredientModel::MCRBM &&
              kIngredientCount == v1::IngredientModel::Ingredient_ARRAYSIZE);

Ingredients ToIngredients(TrackStatistics statistics, std::vector<float> mcrbm_descriptor) {
  // From shares of 1 to values around 1, the scale that a Standardiser expects.
  Scale(mcrbm_descriptor.size(), mcrbm_descriptor);
  return {std::move(statistics.scattering), std::move(statistics.timbre),
          std::move(statistics.rhythm), std::move(statistics.harmony), std::move(mcrbm_descriptor)};
}

std::vector<float> Embed(const std::map<Ingredient, Projection>& projections,
                         const Ingredients& values) {
  std::vector<float> descriptor;
  for (const auto& [ingredient, projection] : projections) {
    std::vector<float> scaled = values.at(static_cast<size_t>(ingredient));
    projection.scaling.Apply(scaled);
    std::vector<float> part(projection.directions.rows());
    for (size_t r = 0; r < part.size(); ++r) part[r] = Dot(projection.directions.row(r), scaled);
    ScaleToUnitLength(part);
    Scale(std::sqrt(projection.share), part);
    descriptor.insert(descriptor.end(), part.begin(), part.end());
  }
  return descriptor;
}

absl::StatusOr<IngredientEmbedding> IngredientEmbedding::FromProto(
    const v1::IngredientModel& proto) {
  AKIN_ASSIGN_OR_RETURN(Scattering scattering, ScatteringFor(proto.features()));
  IngredientEmbedding embedding(std::move(scattering));
  if (proto.has_mcrbm()) {
    AKIN_ASSIGN_OR_RETURN(embedding.mcrbm_, McRbmExtractor::FromProto(proto.mcrbm()));
  }
  const Ingredients blank =
      ToIngredients(TrackStatistics::OfSilence(embedding.scattering_),
                    std::vector<float>(embedding.mcrbm_ ? embedding.mcrbm_->dimensions() : 0));
  for (const v1::IngredientModel::Part& part : proto.parts()) {
    if (!v1::IngredientModel::Ingredient_IsValid(part.ingredient()) ||
        blank.at(part.ingredient()).empty() || !(part.share() > 0 && part.share() <= 1)) {
      return DataLoss("damaged model: an impossible ingredient");
    }
    const size_t size = blank.at(part.ingredient()).size();
    Projection& projection = embedding.projections_[static_cast<Ingredient>(part.ingredient())];
    AKIN_ASSIGN_OR_RETURN(projection.scaling, Standardiser::FromProto(part.scaling(), size));
    AKIN_ASSIGN_OR_RETURN(projection.directions, ReadTensor(part.directions(), kAnySize, size));
    projection.share = part.share();
  }
  if (embedding.projections_.empty()) return DataLoss("damaged model: no ingredients");
  return embedding;
}

size_t IngredientEmbedding::dimensions() const {
  size_t count = 0;
  for (const auto& [ingredient, projection] : projections_) count += projection.directions.rows();
  return count;
}

std::vector<float> IngredientEmbedding::Describe(Spectra& spectra,
                                                 std::vector<float> mcrbm_descriptor) const {
  return Embed(projections_,
               ToIngredients(spectra.Statistics(scattering_), std::move(mcrbm_descriptor)));
}

}  // namespace akin
