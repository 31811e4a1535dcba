#pragma once

#include "models/analysis/model_files.h"
#include "tests/support/expect.h"

// What past releases wrote: see tests/frozen/README.md.

namespace akin {

inline std::string FrozenPath(const std::string& name) {
  return AKIN_SOURCE "/tests/frozen/" + name;
}

// Tiny ones, with three descriptors.
inline ModelFiles FrozenModels() { return Must(ReadModelFiles(FrozenPath("models-1"))); }

}  // namespace akin
