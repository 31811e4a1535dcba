#pragma once

#include "models/neural/network.h"
#include "models/traits/evidence.h"
#include "models/traits/traits.h"

namespace akin {
namespace v1 {
class TraitsModel;
}

// From the evidence to the traits. TraitsModel in model.proto describes each network.
struct TraitJudge {
  Network mood;
  Network voice;
  Network style;
  Network tempo;
  Network key;

  static absl::StatusOr<TraitJudge> FromProto(const v1::TraitsModel& proto, size_t feature_count);
  void ToProto(v1::TraitsModel& proto) const;

  Traits Judge(const TraitEvidence& evidence) const;
};

}  // namespace akin
