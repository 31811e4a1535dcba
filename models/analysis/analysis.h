#pragma once

#include <map>
#include <vector>

#include "common/role.h"
#include "models/genre/prediction.h"
#include "models/sound/fingerprint.h"
#include "models/traits/traits.h"

namespace akin {

// All that the models make of one track. Descriptors are finite, and rounded to half precision as
// they are stored, so that a track and its upload give the same answers.
struct Analysis {
  std::map<Role, std::vector<float>> descriptors;
  GenrePrediction genre;
  Fingerprint fingerprint;

  // Sets those that follow from it.
  void SetAttributes(Attributes& attributes) const {
    attributes[kPredictedGenre] = Value::OfName(genre.SureGenre());
    const auto traits = descriptors.find(Role::kTraits);
    SetTraitAttributes(traits == descriptors.end() ? std::vector<float>() : traits->second,
                       attributes);
  }

  bool operator==(const Analysis&) const = default;
};

}  // namespace akin
