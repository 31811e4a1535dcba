#pragma once

#include "models/math/random.h"
#include "models/sound/sound.h"

namespace akin {

struct Beat {
  Sound sound;
  float bpm = 0;
};

// A metronome or a plain drum pattern, at 60 to 180 beats a minute. Collections of songs have none,
// and DJs' loops and practice tracks are such.
Beat GenerateBeat(Random& random);

}  // namespace akin
