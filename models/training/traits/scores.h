#pragma once

#include <string>

#include "models/training/traits/examples.h"
#include "models/traits/judge.h"

namespace akin {

// MIREX's: 1 for the key itself, 0.5 for the fifth above, 0.3 for the relative and 0.2 for the
// parallel.
double KeyScore(const MusicalKey& answer, const MusicalKey& truth);

// A table of how well the judge does on each trait that some example has. Unknown counts as wrong.
std::string ScoreTraits(const TraitJudge& judge, const std::vector<TraitExample>& examples);

}  // namespace akin
