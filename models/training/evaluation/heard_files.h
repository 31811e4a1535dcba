#pragma once

#include <optional>
#include <vector>

#include "common/labels.h"
#include "common/parallel.h"
#include "models/analysis/analyser.h"
#include "models/training/evaluation/gaussian_baseline.h"

namespace akin {

// What an evaluation keeps of one file.
struct HeardFile {
  uint64_t recording = 0;
  Fingerprint opening;
  std::string artist_tag;
  Analysis analysis;
  MfccGaussian gaussian;
};

// One for each path. A file that cannot be heard is named, and gives nothing.
std::vector<std::optional<HeardFile>> HearFiles(const std::vector<std::filesystem::path>& paths,
                                                const Analyser& analyser, ThreadPool& pool);

// How many of the tested files each model heard in training, in any encoding. A model that heard
// none is left out, and so is one that does not list what it heard.
using FamiliarCounts = std::map<Role, size_t>;
FamiliarCounts CountFamiliar(const std::vector<const HeardFile*>& tested, const ModelFiles& models,
                             ThreadPool& pool);

}  // namespace akin
