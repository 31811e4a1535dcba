#pragma once

#include <span>

#include "models/math/random.h"

namespace akin {

// Changes linear mel bands, frame after frame, as another copy of the music might differ: in level,
// in tone, and sometimes in bandwidth or by faint noise.
void Recolour(size_t band_count, Random& random, std::span<float> frames);

}  // namespace akin
