#pragma once

#include <span>
#include <vector>

#include "models/math/random.h"
#include "models/sound/sound.h"

// Other ways in which the same music could have reached a library. Training on them teaches a model
// that bandwidth, codec and tone belong to the file, not to the music. Samples are at
// kSampleRateHz.

namespace akin {

// Multiplies what lies below `corner_hz` by `gain`.
void Shelve(double corner_hz, float gain, std::vector<float>& samples);

// Encoded as mono MP3 at one of that format's rates, and decoded again. Unchanged but for the
// bandwidth if FFmpeg was built without an MP3 encoder.
std::vector<float> ThroughMp3(std::span<const float> samples, int rate_hz, int bits_per_second);

// A random mix of narrower bandwidth, MP3 coding, a shelving filter and faint noise, played up to
// `speed_change` (0.05 for 5%) faster or slower. It may be the original, if too little would
// remain.
Sound Vary(const Sound& sound, double speed_change, Random& random);

}  // namespace akin
