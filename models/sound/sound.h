#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "common/attributes.h"
#include "common/time_range.h"
#include "models/sound/excerpting.h"
#include "models/sound/fingerprint.h"

namespace akin {

// Every model hears mono at this rate, or something derived from it.
inline constexpr int kSampleRateHz = 22050;

// One mcRBM block: 39 frames of 64 ms at a 32 ms hop, 1.28 s, and a little for the resampler.
inline constexpr size_t kMinSoundSamples = 28230;

// What the models hear of a track: what an Excerpting chooses, without silence, at a fixed level.
// There is at least one excerpt, and each has at least kMinSoundSamples finite samples.
struct Sound {
  std::vector<std::vector<float>> excerpts;
  // See Listener.
  Fingerprint fingerprint = {};
};

// One stretch, as heard in each of the ways that were asked for.
using Sounds = std::map<Excerpting, Sound>;

// What is known of a file before any of it is heard.
struct SourceInfo {
  Attributes tags;
  // Of a full decode, to 50 ms. It is measured from the packets, since headers lie.
  double duration_seconds = 0;
  // 16 bytes that depend on the audio packets alone, so retagging does not change them.
  std::string audio_hash;
  // The text of one that is embedded in it.
  std::string cue_sheet = {};
};

// Equal for the same stretch of the same audio packets, whatever the file's name and tags.
uint64_t RecordingKey(const std::string& audio_hash, const TimeRange& range);

}  // namespace akin
