#pragma once

#include <span>
#include <vector>

#include "models/embedding/encoder.h"
#include "models/training/embedding/material.h"

// A small network on an encoder that no longer changes.

namespace akin {

struct HeadExample {
  // Windows x features: of the sound as it is, and then of altered copies.
  std::vector<Matrix> views;
  // The classes of which one is right. Without any, it is music that no name fits.
  std::vector<size_t> candidates;
};

// As it is, after a poor MP3 encoder, and recoloured. The candidates are left empty.
HeadExample HearForHead(const Encoder& encoder, const Material& material, const Piece& piece);

struct HeadShape {
  // Linear. All that the head sees of the features.
  Layer lens;
  // The first classes are names, and rare ones are drawn more often.
  size_t name_count = 0;
  size_t class_count = 0;
};

// From the mean features of a sound of any length to a logit for each class.
absl::StatusOr<Network> FitHead(std::span<const HeadExample* const> examples,
                                const HeadShape& shape, uint64_t seed);

}  // namespace akin
