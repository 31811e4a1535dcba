#pragma once

#include <string>
#include <vector>

namespace akin {

using Samples = std::vector<float>;

// Kinds of generated music, far enough apart that any useful descriptor separates them.
enum class Style { kPiano, kDrums, kOrgan };

// The seed chooses notes, tempo and tone.
Samples Music(Style style, int seed, double seconds, int rate_hz = 22050);
// A metronome, and the chords I, IV, V and I of a major key, one a beat. Both are at 22,050 Hz.
Samples Clicks(double bpm, double seconds);
Samples Cadence(int semitones_above_c, double bpm, double seconds);
Samples Tone(double hz, double seconds, int rate_hz = 22050);
Samples Noise(int seed, double seconds, int rate_hz = 22050);
Samples Silence(double seconds, int rate_hz = 22050);

Samples Joined(const std::vector<Samples>& parts);
Samples Scaled(Samples samples, float gain);

// The bytes of a 32-bit float WAV file.
std::string Wav(const std::vector<Samples>& channels, int rate_hz = 22050);

}  // namespace akin
