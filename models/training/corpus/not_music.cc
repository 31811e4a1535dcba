#include "models/training/corpus/not_music.h"

#include <cmath>
#include <numbers>

#include "models/audio/conditioning.h"
#include "models/training/corpus/speech.h"

namespace akin {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

double OnLogScale(Random& random, double low, double high) {
  return low * std::pow(high / low, random.Uniform());
}

// White noise and two low-passed copies in random parts give every slope from blue to brown.
void AddNoise(Random& random, double gain, std::vector<float>& samples) {
  const double slow = OnLogScale(random, 0.002, 0.05);
  const double fast = OnLogScale(random, 0.05, 0.5);
  const double slow_gain = random.Chance(0.6) ? OnLogScale(random, 0.3, 3) / std::sqrt(slow) : 0;
  const double fast_gain = random.Chance(0.6) ? random.Between(-1, 4) : 0;
  const double white_gain = slow_gain > 0 && random.Chance(0.4) ? 0 : 1;
  double slow_state = 0;
  double fast_state = 0;
  for (float& sample : samples) {
    const double white = random.Normal();
    slow_state += slow * (white - slow_state);
    fast_state += fast * (white - fast_state);
    sample += gain * (white_gain * white + slow_gain * slow_state + fast_gain * fast_state);
  }
}

void AddTone(Random& random, std::vector<float>& samples) {
  const double start_hz = OnLogScale(random, 25, 10'000);
  const double end_hz = random.Chance(0.25) ? OnLogScale(random, 25, 10'000) : start_hz;
  const double beeps_hz = random.Chance(0.2) ? OnLogScale(random, 0.7, 5) : 0;
  const size_t wave = random.Below(5);
  const double glide = std::pow(end_hz / start_hz, 1.0 / samples.size());
  double hz = start_hz;
  double phase = 0;
  for (size_t i = 0; i < samples.size(); ++i, hz *= glide) {
    phase = std::fmod(phase + hz / kSampleRateHz, 1.0);
    if (std::fmod(beeps_hz * i / kSampleRateHz, 1.0) > 0.5) continue;
    const double square = phase < 0.5 ? 1 : -1;
    samples[i] += 0.2 * (wave == 0 ? square : wave == 1 ? 2 * phase - 1 : std::sin(kTurn * phase));
  }
}

Sound Generate(bool is_speech, Random& random) {
  std::vector<float> samples(static_cast<size_t>(random.Between(2, 10) * kSampleRateHz));
  if (is_speech) {
    samples = GenerateSpeech(random);
    if (random.Chance(0.6)) AddNoise(random, OnLogScale(random, 1e-4, 0.005), samples);
  } else if (random.Chance(0.4)) {
    AddNoise(random, 0.05, samples);
  } else {
    AddTone(random, samples);
    if (random.Chance(0.2)) AddTone(random, samples);
    if (random.Chance(0.6)) AddNoise(random, OnLogScale(random, 1e-5, 0.03), samples);
  }
  absl::StatusOr<Sound> sound = Condition({samples});
  return sound.ok() ? *std::move(sound) : Generate(is_speech, random);
}

}  // namespace

Sound GenerateNoiseOrTone(Random& random) { return Generate(false, random); }

Sound GenerateNotMusic(size_t number, Random& random) { return Generate(number % 3 == 0, random); }

}  // namespace akin
