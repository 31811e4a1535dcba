#include "models/training/traits/beats.h"

#include <cmath>
#include <numbers>

#include "models/audio/conditioning.h"

namespace akin {
namespace {

// A decaying mixture of a tone and noise.
std::vector<float> Stroke(double hz, double noise_share, double decay_seconds, Random& random) {
  std::vector<float> samples(static_cast<size_t>(5 * decay_seconds * kSampleRateHz));
  for (size_t i = 0; i < samples.size(); ++i) {
    const double seconds = static_cast<double>(i) / kSampleRateHz;
    samples[i] =
        static_cast<float>(std::exp(-seconds / decay_seconds) *
                           ((1 - noise_share) * std::sin(2 * std::numbers::pi * hz * seconds) +
                            noise_share * random.Normal() / 2));
  }
  return samples;
}

}  // namespace

Beat GenerateBeat(Random& random) {
  const double bpm = random.Between(60, 180);
  std::vector<float> samples(static_cast<size_t>(random.Between(8, 30) * kSampleRateHz));
  const auto play = [&](const std::vector<float>& stroke, double first_beat, double every_beats,
                        float gain) {
    const double beat_samples = 60 * kSampleRateHz / bpm;
    for (int count = 0;; ++count) {
      const auto start = static_cast<size_t>((first_beat + count * every_beats) * beat_samples);
      if (start >= samples.size()) return;
      for (size_t i = 0; i < std::min(stroke.size(), samples.size() - start); ++i)
        samples[start + i] += gain * stroke[i];
    }
  };
  if (random.Chance(0.45)) {
    const std::vector<float> click =
        Stroke(50 * std::exp2(random.Between(0, 6)), random.Chance(0.5) ? 0 : random.Uniform(),
               0.003 * std::exp2(random.Between(0, 5)), random);
    play(click, 0, 1, 0.4F);
    if (random.Chance(0.4)) play(click, 0, 4, 0.3F);
  } else {
    play(
        Stroke(random.Between(45, 90), random.Between(0, 0.05), random.Between(0.04, 0.15), random),
        0, random.Chance(0.6) ? 1 : 2, 0.5F);
    play(Stroke(random.Between(150, 300), random.Between(0.5, 1), random.Between(0.02, 0.08),
                random),
         1, 2, static_cast<float>(random.Between(0.15, 0.4)));
    play(Stroke(7000, 0.8, random.Between(0.004, 0.02), random), random.Chance(0.3) ? 0.5 : 0,
         random.Chance(0.7) ? 0.5 : 1, static_cast<float>(random.Between(0, 0.12)));
  }
  const auto hiss = static_cast<float>(std::pow(10, random.Between(-5, -2)));
  for (float& sample : samples) sample += hiss * random.Normal();
  absl::StatusOr<Sound> sound = Condition({samples});
  return sound.ok() ? Beat{*std::move(sound), static_cast<float>(bpm)} : GenerateBeat(random);
}

}  // namespace akin
