#pragma once

#include "models/neural/network.h"

// Steps without an activation, as layers, so that several can be stored as one.

namespace akin {

Layer IdentityLayer(size_t size);
Layer AsLayer(const Standardiser& scaling);
Standardiser Inverse(const Standardiser& scaling);

// Replaces a Standardiser's scales by one for all, at which their columns have this variance
// together. That keeps their proportions, and so faint directions, which are mostly noise, faint.
void ScaleTogether(float variance, std::span<float> scales);

// Some outputs of a layer.
Layer OutputsOf(const Layer& layer, size_t begin, size_t end);

// One layer that does what `linear` and then `next` do.
Layer Chained(const Layer& linear, const Layer& next);

// Onto some directions, one a row, and then turned at random. That changes no distance but evens
// out the ranges, so that one byte resolves them.
Layer Rotated(MatrixView directions);

// Onto the directions in which the rows vary most: as many sixteens as hold `variance_share`, up to
// `most`. They are Rotated.
Layer PrincipalLayer(const Matrix& rows, float variance_share, size_t most);

}  // namespace akin
