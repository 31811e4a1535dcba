#pragma once

#include "models/math/random.h"
#include "models/sound/sound.h"

namespace akin {

// A few seconds of coloured noise, a tone, a buzz, a sweep or beeps.
Sound GenerateNoiseOrTone(Random& random);

// Every classifier learns that these have no genre: speech for every third number, else the above.
inline constexpr size_t kNotMusicCount = 300;
Sound GenerateNotMusic(size_t number, Random& random);

}  // namespace akin
