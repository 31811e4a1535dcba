#pragma once

#include <vector>

#include "models/math/random.h"

namespace akin {

// A few seconds of made-up words in one of Flite's voices, which were built from people's, at any
// pitch and pace, in a studio or a room. At kSampleRateHz. Thread-safe.
std::vector<float> GenerateSpeech(Random& random);

}  // namespace akin
