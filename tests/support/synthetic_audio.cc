#include "tests/support/synthetic_audio.h"

#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <numbers>

#include "models/math/random.h"

namespace akin {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

void AddPartial(double hz, double gain, double decay_seconds, size_t start, size_t length,
                int rate_hz, Samples& out) {
  if (hz > 0.45 * rate_hz) return;
  const std::complex<double> step =
      std::polar(std::exp(-1 / (decay_seconds * rate_hz)), kTurn * hz / rate_hz);
  std::complex<double> phasor = gain;
  for (size_t i = start; i < std::min(start + length, out.size()); ++i) {
    out[i] += static_cast<float>(phasor.imag());
    phasor *= step;
  }
}

void AddHit(Random& random, double decay_seconds, size_t start, int rate_hz, Samples& out) {
  const double decay = std::exp(-1 / (decay_seconds * rate_hz));
  double gain = 0.3;
  for (size_t i = start; i < out.size() && gain > 1e-4; ++i, gain *= decay) {
    out[i] += static_cast<float>(gain * random.Between(-1, 1));
  }
}

template <typename Number>
void Append(Number number, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

}  // namespace

Samples Music(Style style, int seed, double seconds, int rate_hz) {
  Random random(seed, static_cast<int>(style));
  Random hiss(seed);
  // The organ has wind in its pipes.
  Samples out = Scaled(Noise(seed, seconds, rate_hz), style == Style::kOrgan ? 0.2F : 0.0F);
  const double beat_seconds = random.Between(0.2, 0.3) * (style == Style::kOrgan ? 4 : 1);
  const double brightness = random.Between(0.4, 0.6);
  for (int beat = 0; beat * beat_seconds < seconds; ++beat) {
    const auto start = static_cast<size_t>(beat * beat_seconds * rate_hz);
    const double hz = 220 * std::exp2(random.Below(24) / 12.0);
    if (style == Style::kDrums) {
      AddHit(hiss, random.Between(0.02, 0.08), start, rate_hz, out);
      AddPartial(hz / 4, 0.3, 0.1, start, rate_hz, rate_hz, out);
    }
    for (int partial = 1; partial <= 5 && style == Style::kPiano; ++partial) {
      AddPartial(hz * partial, 0.3 * std::pow(brightness, partial), 0.2, start, rate_hz, rate_hz,
                 out);
    }
    for (int partial = 1; partial <= 16 && style == Style::kOrgan; ++partial) {
      AddPartial(hz / 2 * partial, 0.2 * brightness / std::sqrt(partial), 20, start,
                 static_cast<size_t>(beat_seconds * rate_hz), rate_hz, out);
    }
  }
  return out;
}

Samples Clicks(double bpm, double seconds) {
  Samples samples = Tone(900, seconds);
  for (size_t i = 0; i < samples.size(); ++i)
    samples[i] *= std::exp(-80 * std::fmod(i / 22050.0, 60 / bpm));
  return samples;
}

Samples Cadence(int semitones_above_c, double bpm, double seconds) {
  Samples samples = Silence(seconds);
  for (size_t i = 0; i < samples.size(); ++i) {
    const double time = i / 22050.0;
    const int root =
        std::array{0, 5, 7, 0}.at(static_cast<size_t>(time * bpm / 60) % 4) + semitones_above_c;
    for (const int step : {-12, 0, 4, 7, 12, 16}) {
      samples[i] +=
          0.1 * std::exp(-3 * std::fmod(time, 60 / bpm)) *
          std::sin(2 * std::numbers::pi * 130.81 * std::exp2((root + step) / 12.0) * time);
    }
  }
  return samples;
}

Samples Tone(double hz, double seconds, int rate_hz) {
  Samples out = Silence(seconds, rate_hz);
  for (size_t i = 0; i < out.size(); ++i) out[i] = 0.5 * std::sin(kTurn * hz * i / rate_hz);
  return out;
}

Samples Noise(int seed, double seconds, int rate_hz) {
  Samples out = Silence(seconds, rate_hz);
  Random(seed).FillNormal(0.1F, out);
  return out;
}

Samples Silence(double seconds, int rate_hz) { return Samples(std::llround(seconds * rate_hz)); }

Samples Joined(const std::vector<Samples>& parts) {
  Samples out;
  for (const Samples& part : parts) out.insert(out.end(), part.begin(), part.end());
  return out;
}

Samples Scaled(Samples samples, float gain) {
  for (float& sample : samples) sample *= gain;
  return samples;
}

std::string Wav(const std::vector<Samples>& channels, int rate_hz) {
  const size_t frame_bytes = 4 * channels.size();
  const size_t data_bytes = frame_bytes * channels.front().size();
  std::string bytes = "RIFF";
  Append<uint32_t>(36 + data_bytes, bytes);
  bytes += "WAVEfmt ";
  Append<uint32_t>(16, bytes);
  Append<uint16_t>(3, bytes);
  Append<uint16_t>(channels.size(), bytes);
  Append<uint32_t>(rate_hz, bytes);
  Append<uint32_t>(rate_hz * frame_bytes, bytes);
  Append<uint16_t>(frame_bytes, bytes);
  Append<uint16_t>(32, bytes);
  bytes += "data";
  Append<uint32_t>(data_bytes, bytes);
  for (size_t i = 0; i < channels.front().size(); ++i) {
    for (const Samples& channel : channels) Append(channel[i], bytes);
  }
  return bytes;
}

}  // namespace akin
