#pragma once

#include "models/neural/convolutional_network.h"
#include "models/training/neural/fit.h"

namespace akin {

// Fit, for a convolutional network. The first layer, the last and the biases learn by Adam, and the
// rest by Muon, whatever `settings.optimiser` says; there is no dropout. Examples are drawn 64 at a
// time, so the result does not depend on the number of threads. The last layer's rate is
// `last_layer_haste` times the others'.
absl::StatusOr<ConvolutionalNetwork> FitConvolutions(ConvolutionalNetwork network,
                                                     const FitSettings& settings,
                                                     float last_layer_haste,
                                                     const DrawExamples& draw,
                                                     const FitContext& context);

}  // namespace akin
