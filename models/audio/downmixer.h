#pragma once

#include <span>
#include <vector>

#include "common/status.h"

struct AVFrame;

namespace akin {

// Mixes decoded frames to mono floats. A channel that would cancel the ones before it, as in a
// recording with one lead reversed, is subtracted instead of added.
class Downmixer {
 public:
  // The result is valid until the next call. Format and layout may change from frame to frame.
  absl::StatusOr<std::span<const float>> Mix(const AVFrame& frame);

 private:
  // Fading sums of products between a channel and the mix of those before it.
  struct Agreement {
    double cross = 0;
    double mix_energy = 0;
    double channel_energy = 0;
    bool reversed = false;
  };

  std::vector<Agreement> agreements_;
  std::vector<float> channel_;
  std::vector<float> mix_;
};

}  // namespace akin
