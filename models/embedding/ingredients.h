#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "models/features/spectra.h"
#include "models/mcrbm/extractor.h"
#include "models/neural/network.h"

namespace akin {
namespace v1 {
class IngredientModel;
}

// Numbered as in model.proto.
enum class Ingredient { kScattering, kTimbre, kRhythm, kHarmony, kMcRbm };
inline constexpr size_t kIngredientCount = 5;

// The raw values of each ingredient, by its number.
using Ingredients = std::array<std::vector<float>, kIngredientCount>;

Ingredients ToIngredients(TrackStatistics statistics, std::vector<float> mcrbm_descriptor);

// One ingredient's part of the default descriptor.
struct Projection {
  Standardiser scaling;
  Matrix directions;  // outputs x inputs
  // Of the cosine between two descriptors. The shares of a model sum to 1.
  float share = 0;
};

// Each ingredient projected, scaled to the square root of its share, and all joined: a unit vector.
std::vector<float> Embed(const std::map<Ingredient, Projection>& projections,
                         const Ingredients& values);

// From sound to the default descriptor. Immutable, so thread-safe.
class IngredientEmbedding {
 public:
  static absl::StatusOr<IngredientEmbedding> FromProto(const v1::IngredientModel& proto);

  size_t dimensions() const;
  // The model carries its own mcRBM, so that replacing the library's does not change it.
  const std::optional<McRbmExtractor>& mcrbm() const { return mcrbm_; }

  // `mcrbm_descriptor` is that of mcrbm(), if there is one.
  std::vector<float> Describe(Spectra& spectra, std::vector<float> mcrbm_descriptor) const;

 private:
  explicit IngredientEmbedding(Scattering scattering) : scattering_(std::move(scattering)) {}

  Scattering scattering_;
  std::optional<McRbmExtractor> mcrbm_;
  std::map<Ingredient, Projection> projections_;
};

}  // namespace akin
