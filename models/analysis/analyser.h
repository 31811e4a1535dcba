#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "models/analysis/analysis.h"
#include "models/analysis/model_files.h"
#include "models/distance/descriptor_space.h"
#include "models/sound/sound.h"

namespace akin {

class Extractor;
struct LoadedEncoders;

struct ModelSummary {
  std::string id;  // The digest of its file.
  DescriptorSpace space;
  std::string trained_on;
  std::string settings;
  // Of the model that predicts them.
  std::vector<std::string> genres;
  Excerpting excerpting;
};

// The one way from sound to descriptors, for the server and the evaluator alike. Immutable, so
// thread-safe.
class Analyser {
 public:
  // Of any roles. DATA_LOSS or FAILED_PRECONDITION names the role whose model cannot be used.
  static absl::StatusOr<std::shared_ptr<const Analyser>> Create(const ModelFiles& files);
  ~Analyser();

  const std::map<Role, ModelSummary>& models() const { return models_; }
  // The ways in which a stretch must be heard, for a Listener.
  const std::set<Excerpting>& excerptings() const { return excerptings_; }

  // FAILED_PRECONDITION if `sounds` lacks one of excerptings().
  absl::StatusOr<Analysis> Analyse(const Sounds& sounds) const;
  // Of a stretch so short that every way hears all of it.
  absl::StatusOr<Analysis> Analyse(const Sound& sound) const;
  // Only that part of it, which is empty without a classifier or the sound that it needs.
  GenrePrediction PredictGenre(const Sounds& sounds) const;
  // Whether a stored analysis has all that Analyse gives, of the right sizes and finite.
  bool IsWhole(const Analysis& analysis) const;

 private:
  Analyser();
  absl::Status Load(Role role, const std::string& bytes, LoadedEncoders& encoders);

  std::map<Role, ModelSummary> models_;
  std::map<Role, std::unique_ptr<const Extractor>> extractors_;
  std::set<Excerpting> excerptings_;
  Excerpting fingerprint_way_;
  std::optional<Role> predicting_role_;
};

}  // namespace akin
