#pragma once

#include "common/status.h"
#include "models/sound/excerpting.h"

namespace akin {
namespace v1 {
class Model;
}

// What a model file says of the steps from bytes to sound. See Model.sound_version in model.proto.

// FAILED_PRECONDITION for steps that this release does not have; DATA_LOSS for impossible ones.
absl::StatusOr<Excerpting> ExcerptingOf(const v1::Model& model);

// With the lowest version that can express it, so that the most releases can use the model.
void StateExcerpting(const Excerpting& excerpting, v1::Model& model);

}  // namespace akin
