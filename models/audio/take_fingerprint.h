#pragma once

#include "models/sound/sound.h"

namespace akin {

// Of a sound that was heard in the standard way, or the brief one. It is taken where the sound is
// decoded, because Chromaprint would bring all of FFmpeg's codecs into the server.
Fingerprint TakeFingerprint(const Sound& sound, const Excerpting& heard_as = {});

}  // namespace akin
