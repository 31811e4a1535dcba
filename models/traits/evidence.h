#pragma once

#include "models/features/mel.h"
#include "models/features/pulse.h"
#include "models/sound/sound.h"

namespace akin {

// A traits model records this. A change of what the functions below give needs a new number, beside
// the old computation.
inline constexpr uint32_t kTraitEvidenceVersion = 1;

// The tempos that are weighed: from 40 to 250 beats a minute, 60 to an octave.
inline constexpr size_t kTempoCount = 159;
inline constexpr double kTemposPerOctave = 60;
inline double TempoAt(double number) { return 40 * std::exp2(number / kTemposPerOctave); }

// What the networks of a traits model hear of one sound.
struct TraitEvidence {
  static constexpr size_t kTonicValues = 11 * 12;
  static constexpr size_t kStyleValues = 16;
  static constexpr size_t kTempoValues = 19 * Pulse::kRows + 2 + 2 * kStyleValues;
  // Beyond the encoder's features.
  static constexpr size_t kSummaryValues = 2 * 12 * Pulse::kRows + 2 * 16;

  // `features` are what an encoder makes of `mel`, the spectrograms of the sound.
  static TraitEvidence Of(const Sound& sound, const MelSettings& settings, Excerpts mel,
                          const Matrix& features);

  // kTempoCount x kTempoValues: how the onsets repeat at multiples and parts of each tempo, that
  // tempo, and kStyleValues that tell what kind of music it is. With a `shift`, it is heard as if
  // it were faster by so many tempos.
  Matrix TempoCandidates(std::span<const float> style, int shift = 0) const;
  // The tempo near `bpm` at which the onsets repeat best.
  double Refined(double bpm) const;

  std::vector<float> mean_features;
  // Those, and then how its bands lie and fluctuate.
  std::vector<float> summary;
  // 12 x kTonicValues: its notes and chords, as seen from each tonic.
  Matrix tonics;
  Pulse pulse;
  double frames_per_minute = 0;
};

}  // namespace akin
