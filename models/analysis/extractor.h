#pragma once

#include <map>
#include <string>
#include <vector>

#include "models/features/spectra.h"
#include "models/genre/prediction.h"

namespace akin {

// What models compute from one sound and may have in common. Each part is computed when the first
// of them asks for it. For one thread; `sound` must outlive it.
struct FrontEnds {
  explicit FrontEnds(const Sound& sound) : spectra(sound) {}

  Spectra spectra;
  // By the digest of the machine. A default model of ingredients carries one, usually the library's
  // own.
  std::map<std::string, std::vector<float>> mcrbm_descriptors;
  // By the digest of the encoder, which the default and the genre model usually have in common.
  std::map<std::string, Matrix> encoder_features;
  // Of a bottleneck model, of which there is at most one.
  Matrix bottleneck_features;
};

// A loaded model of any role. Immutable, so thread-safe.
class Extractor {
 public:
  virtual ~Extractor() = default;

  virtual size_t dimensions() const = 0;
  // Those that it tells apart, if it is a classifier.
  virtual std::vector<std::string> genres() const { return {}; }

  virtual std::vector<float> Describe(FrontEnds& front_ends) const = 0;
  // Empty unless it is a classifier.
  virtual GenrePrediction Predict(FrontEnds& /*front_ends*/) const { return {}; }
};

}  // namespace akin
