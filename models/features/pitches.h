#pragma once

#include "models/math/matrix.h"
#include "models/sound/sound.h"

namespace akin {

inline constexpr size_t kPitchOctaves = 7;

// Frames x semitones from the C at 32.7 Hz: how strongly the peaks of the spectrum, up to 2.4 kHz,
// fall on each, in the sound's own tuning. Frames last 370 ms and overlap by half.
Matrix PitchSalience(const Sound& sound);

}  // namespace akin
