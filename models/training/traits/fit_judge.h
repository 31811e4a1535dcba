#pragma once

#include "models/training/traits/examples.h"
#include "models/traits/judge.h"

namespace akin {

// A trait that too few files have labels for is taken from `fallback`, if that is not null, and
// otherwise fails.
absl::StatusOr<TraitJudge> FitJudge(const TraitExamples& examples, const TraitJudge* fallback,
                                    uint64_t seed);

}  // namespace akin
