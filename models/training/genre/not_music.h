#pragma once

#include "models/audio/sound.h"
#include "models/math/random.h"

namespace akin {

// A few seconds of sound that has no genre: coloured noise, a tone, a buzz, a sweep or beeps.
Sound GenerateNotMusic(Random& random);

}  // namespace akin
