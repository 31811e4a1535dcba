#pragma once

#include <filesystem>

#include "common/status.h"
#include "models/sound/excerpting.h"

namespace akin {

struct ExcerptsJob {
  std::filesystem::path model;
  Excerpting excerpting = kBriefExcerpting;
  std::filesystem::path output;
};

// Writes the model with other excerpts. No trainer's weights depend on them, and a library whose
// models agree decodes a song only once.
absl::Status RestateExcerpts(const ExcerptsJob& job);

}  // namespace akin
