#pragma once

#include <optional>
#include <span>
#include <vector>

#include "common/attributes.h"
#include "common/musical_key.h"

namespace akin {

// What a track is like. A library stores it as the descriptor of the traits model.
struct Traits {
  static constexpr size_t kDimensions = 7;

  // From 0 to 1.
  float energy = 0;
  float valence = 0;
  float instrumental = 0;
  std::optional<float> bpm;
  std::optional<MusicalKey> key;

  // Scaled so that the L1 distance weighs them about alike. Databases depend on the layout.
  std::vector<float> ToDescriptor() const;
  // Nothing unless it has kDimensions.
  static std::optional<Traits> OfDescriptor(std::span<const float> descriptor);
};

// Sets all that a traits descriptor tells, and for an empty one makes those unknown.
void SetTraitAttributes(std::span<const float> descriptor, Attributes& attributes);

}  // namespace akin
