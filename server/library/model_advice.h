#pragma once

#include <string>

#include "models/analysis/analyser.h"

namespace akin {

// What to tell the owner of a library that still has an earlier release's models, where this one
// ships better ones. Empty for any other library.
std::string ModelAdvice(const std::map<Role, ModelSummary>& models);

}  // namespace akin
