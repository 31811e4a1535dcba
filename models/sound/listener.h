#pragma once

#include <functional>
#include <set>
#include <vector>

#include "common/status.h"
#include "models/sound/sound.h"

namespace akin {

// The two questions that DecodeAudio asks its caller.
struct Listener {
  // Which stretches to hear, best in rising order. None ends the call before anything is decoded.
  std::function<absl::StatusOr<std::vector<TimeRange>>(const SourceInfo&)> choose;
  // The sounds of each stretch in turn, or why it lacks one. A failure returned ends the call.
  std::function<absl::Status(size_t stretch_index, absl::StatusOr<Sounds> sounds)> hear;
  // Every stretch is heard in each of these ways, just as if no other were asked for. There is at
  // least one, and all are valid. They are read once `choose` has answered.
  std::set<Excerpting> excerptings = {Excerpting()};
  // Of the sounds that are heard in the standard way or the brief one. It is read with those.
  bool wants_fingerprints = true;
};

}  // namespace akin
