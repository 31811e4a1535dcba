#pragma once

#include <span>

#include "models/genre/classifier.h"

namespace akin {

// The weights, none negative, under which held-out evidence gives its labels the highest
// likelihood, each class counting the same. Rows that are 0 in `start` stay unused.
EvidenceWeights FitEvidenceWeights(std::span<const Matrix> evidence, std::span<const size_t> labels,
                                   const EvidenceWeights& start);

}  // namespace akin
