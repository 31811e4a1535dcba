#include "models/sound/sound.h"

#include <xxhash.h>

namespace akin {

uint64_t RecordingKey(const std::string& audio_hash, const TimeRange& range) {
  const double bounds[] = {range.start_seconds, range.end_seconds};
  return XXH3_64bits_withSeed(audio_hash.data(), audio_hash.size(),
                              XXH3_64bits(bounds, sizeof bounds));
}

}  // namespace akin
