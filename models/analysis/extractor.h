#pragma once

#include <map>
#include <optional>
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
  // By the digest of the machine. The default model carries one, usually the library's own.
  std::map<std::string, std::vector<float>> mcrbm_descriptors;
};

struct Extraction {
  std::vector<float> descriptor;
  // From a model that has genres.
  std::optional<GenrePrediction> genre;
};

// A loaded model of any role. Immutable, so thread-safe.
class Extractor {
 public:
  virtual ~Extractor() = default;

  virtual size_t dimensions() const = 0;
  // Those that it tells apart, if it is a classifier.
  virtual std::vector<std::string> genres() const { return {}; }

  virtual Extraction Extract(FrontEnds& front_ends) const = 0;
};

}  // namespace akin
