#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "models/analysis/model_files.h"
#include "models/audio/fingerprint.h"
#include "models/audio/sound.h"
#include "models/distance/descriptor_space.h"
#include "models/genre/prediction.h"

namespace akin {

// All that the models make of one track. Descriptors are finite, and rounded to half precision as
// they are stored, so that a track and its upload give the same answers.
struct Analysis {
  std::map<Role, std::vector<float>> descriptors;
  GenrePrediction genre;
  Fingerprint fingerprint;

  bool operator==(const Analysis&) const = default;
};

struct ModelSummary {
  std::string id;  // The digest of its file.
  DescriptorSpace space;
  std::string trained_on;
  std::string settings;
  // Of a classifier.
  std::vector<std::string> genres;
};

// The one way from sound to descriptors, for the server and the evaluator alike. Immutable, so
// thread-safe.
class Analyser {
 public:
  // DATA_LOSS or FAILED_PRECONDITION names the role whose model cannot be used.
  static absl::StatusOr<std::shared_ptr<const Analyser>> Create(const ModelFiles& files);
  ~Analyser();

  const std::map<Role, ModelSummary>& models() const { return models_; }

  absl::StatusOr<Analysis> Analyse(const Sound& sound) const;
  // Only that part of it.
  GenrePrediction PredictGenre(const Sound& sound) const;
  // Whether a stored analysis has all that Analyse gives, of the right sizes and finite.
  bool IsWhole(const Analysis& analysis) const;

 private:
  struct Extractors;

  Analyser();
  absl::Status Load(Role role, const std::string& bytes);

  std::map<Role, ModelSummary> models_;
  std::unique_ptr<Extractors> extractors_;
};

}  // namespace akin
