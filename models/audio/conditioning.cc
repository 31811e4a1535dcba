#include "models/audio/conditioning.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "models/math/kernels.h"

namespace akin {
namespace {

constexpr size_t kCellSamples = 256;
constexpr size_t kLongestPauseSamples = kSampleRateHz;
// Silence is judged against the loudest moment too, 60 dB down, so that a quieter copy is cut at
// the same places.
constexpr float kSilentShareOfPeak = 1e-3F;

std::span<const float> CellAt(std::span<const float> samples, size_t begin) {
  return samples.subspan(begin, std::min(kCellSamples, samples.size() - begin));
}

std::vector<float> WithoutSilence(std::span<const float> samples, float silent_swing) {
  std::vector<float> sound;
  sound.reserve(samples.size());
  size_t copied_to = 0;
  for (size_t cell_begin = 0; cell_begin < samples.size(); cell_begin += kCellSamples) {
    const std::span<const float> cell = CellAt(samples, cell_begin);
    if (Swing(cell) <= silent_swing) continue;
    size_t from = copied_to;
    if (sound.empty() || cell_begin - copied_to > kLongestPauseSamples) {
      // Starting at the very sample keeps the frames of a delayed copy aligned with the original's.
      from = cell_begin;
      while (std::abs(samples[from + 1] - cell.front()) < silent_swing / 2) ++from;
    }
    copied_to = cell_begin + cell.size();
    sound.insert(sound.end(), samples.begin() + from, samples.begin() + copied_to);
  }
  return sound;
}

absl::Status TooShort(size_t samples) {
  return InvalidArgument(absl::StrFormat("too short: %.2f s, and 1.3 s of sound are needed",
                                         static_cast<double>(samples) / kSampleRateHz));
}

void Normalise(Sound& sound) {
  double energy = 0;
  size_t count = 0;
  for (std::vector<float>& excerpt : sound.excerpts) {
    const float offset = Sum(excerpt) / excerpt.size();
    for (float& sample : excerpt) sample -= offset;
    for (size_t begin = 0; begin < excerpt.size(); begin += kCellSamples) {
      energy += Dot(CellAt(excerpt, begin), CellAt(excerpt, begin));
    }
    count += excerpt.size();
  }
  for (std::vector<float>& excerpt : sound.excerpts) {
    Scale(kSoundLevel / std::sqrt(energy / count), excerpt);
  }
}

}  // namespace

AKIN_VECTOR_LOOPS float Swing(std::span<const float> samples) {
  if (samples.empty()) return 0;
  float low = samples.front();
  float high = low;
#pragma omp simd reduction(min : low) reduction(max : high)
  for (size_t i = 1; i < samples.size(); ++i) {
    low = samples[i] < low ? samples[i] : low;
    high = samples[i] > high ? samples[i] : high;
  }
  return high - low;
}

absl::StatusOr<Sound> Condition(const std::vector<std::vector<float>>& excerpts) {
  // The loudest moment is taken from a high rank, so that one click does not silence the music.
  std::vector<float> swings;
  for (const std::vector<float>& excerpt : excerpts) {
    for (size_t begin = 0; begin < excerpt.size(); begin += kCellSamples) {
      if (const float swing = Swing(CellAt(excerpt, begin)); swing > kSilentSwing) {
        swings.push_back(swing);
      }
    }
  }
  if (swings.empty()) {
    size_t samples = 0;
    for (const std::vector<float>& excerpt : excerpts) samples += excerpt.size();
    return samples > 0 && samples < kMinSoundSamples ? TooShort(samples)
                                                     : InvalidArgument("the audio is silent");
  }
  const auto loud = swings.begin() + swings.size() * 98 / 100;
  std::nth_element(swings.begin(), loud, swings.end());
  const float silent_swing = std::max(kSilentSwing, *loud * kSilentShareOfPeak);

  Sound sound;
  std::vector<float> scraps;
  for (const std::vector<float>& excerpt : excerpts) {
    std::vector<float> kept = WithoutSilence(excerpt, silent_swing);
    if (kept.size() >= kMinSoundSamples) {
      sound.excerpts.push_back(std::move(kept));
    } else {
      scraps.insert(scraps.end(), kept.begin(), kept.end());
    }
  }
  if (scraps.size() >= kMinSoundSamples) sound.excerpts.push_back(scraps);
  if (sound.excerpts.empty()) return TooShort(scraps.size());
  Normalise(sound);
  return sound;
}

}  // namespace akin
