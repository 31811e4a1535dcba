#pragma once

#include <span>
#include <vector>

#include "common/status.h"
#include "models/sound/sound.h"

namespace akin {

// Samples that swing less than this between their extremes are silence at any level: -77 dB of
// full scale, above the dither of 16-bit audio.
inline constexpr float kSilentSwing = 2.8e-4F;

// The root mean square of every Sound.
inline constexpr float kSoundLevel = 0.1F;

// The highest sample less the lowest, which a constant offset does not change.
float Swing(std::span<const float> samples);

// Turns raw excerpts at kSampleRateHz into what the models hear: silence at their ends and pauses
// of over a second are cut out, the offset is removed, and the level is set.
// INVALID_ARGUMENT when nothing but silence, or too little sound, remains.
absl::StatusOr<Sound> Condition(const std::vector<std::vector<float>>& excerpts);

}  // namespace akin
