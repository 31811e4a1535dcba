#pragma once

#include <span>

#include "models/math/random.h"
#include "models/neural/network.h"

namespace akin {

struct LayerShape {
  size_t units;
  Activation activation;
};

enum class Initialisation {
  // Keeps the variance from layer to layer.
  kScaled,
  // That of Kaldi's nnet1, which the bottleneck paper used.
  kKaldi,
};

Network InitialNetwork(size_t input_count, std::span<const LayerShape> shapes,
                       Initialisation scheme, Random& random);

Standardiser FitStandardiser(MatrixView examples);

}  // namespace akin
