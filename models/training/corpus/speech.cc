#include "models/training/corpus/speech.h"

#include <flite/flite.h>

#include <array>
#include <cstdlib>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/synchronization/mutex.h"
#include "models/sound/resampler.h"
#include "models/sound/sound.h"

// Each voice is a library without a header.
extern "C" {
// NOLINTBEGIN(readability-identifier-naming)
cst_voice* register_cmu_us_awb(const char*);
cst_voice* register_cmu_us_kal16(const char*);
cst_voice* register_cmu_us_rms(const char*);
cst_voice* register_cmu_us_slt(const char*);
// NOLINTEND(readability-identifier-naming)
}

namespace akin {
namespace {

// Flite's voices are global, and its breath noise comes from rand().
ABSL_CONST_INIT absl::Mutex flite_mutex(absl::kConstInit);

std::string MadeUpSentence(Random& random) {
  // One voice has recordings only of the pairs of sounds that English has, and complains of others.
  constexpr absl::string_view kConsonants = "bdfgklmnnprrsstttv";
  constexpr absl::string_view kVowels = "aaeeiiou";
  constexpr absl::string_view kEndings = "dklmnnrrsstt";
  std::string text;
  for (int syllable = 0; syllable < 18; ++syllable) {
    text += kConsonants[random.Below(kConsonants.size())];
    text += kVowels[random.Below(kVowels.size())];
    if (random.Chance(0.4)) text += kEndings[random.Below(kEndings.size())];
    if (random.Chance(0.65)) text += random.Chance(0.15) ? ", " : " ";
  }
  return text;
}

std::vector<float> Speak(Random& random) {
  const absl::MutexLock lock(&flite_mutex);
  static const std::array kVoices = {register_cmu_us_slt(nullptr), register_cmu_us_slt(nullptr),
                                     register_cmu_us_awb(nullptr), register_cmu_us_rms(nullptr),
                                     register_cmu_us_kal16(nullptr)};
  cst_voice* voice = kVoices.at(random.Below(kVoices.size()));
  flite_feat_set_float(voice->features, "int_f0_target_mean", random.Between(90, 250));
  flite_feat_set_float(voice->features, "int_f0_target_stddev", random.Between(12, 55));
  std::srand(random.Below(RAND_MAX));
  cst_wave* wave = flite_text_to_wave(MadeUpSentence(random).c_str(), voice);
  std::vector<float> samples(wave->samples, wave->samples + wave->num_samples);
  // Played faster or slower, it is a smaller or a larger speaker's.
  const int played_hz = wave->sample_rate + 150 * (static_cast<int>(random.Below(31)) - 15);
  delete_wave(wave);
  for (float& sample : samples) sample /= 32768;
  return Resample(samples, played_hz, kSampleRateHz);
}

}  // namespace

std::vector<float> GenerateSpeech(Random& random) {
  std::vector<float> samples = Speak(random);
  for (size_t echoes = random.Below(4); echoes > 0; --echoes) {
    const auto delay = static_cast<size_t>(random.Between(0.007, 0.09) * kSampleRateHz);
    const auto gain = static_cast<float>(random.Between(-0.35, 0.35));
    for (size_t i = delay; i < samples.size(); ++i) samples[i] += gain * samples[i - delay];
  }
  return samples;
}

}  // namespace akin
