#pragma once

#include <vector>

// The filter banks of ScatNet (Andén and Mallat, 2014) for windows of 8,192 samples. Frequencies
// are in radians per sample, and widths in samples.

namespace akin {

enum class WaveletShape {
  kGabor,
  // A Gabor wavelet less as much of a low-pass as makes its mean zero.
  kMorlet,
};

struct Wavelet {
  double centre;
  // The deviation of its Gaussian envelope in time.
  double width;
  double gain;
  WaveletShape shape;

  // Not periodic: a sampled signal sees the sum over all aliases of a frequency.
  double Response(double frequency) const;
  // Outside these the response is below a three-thousandth of its peak.
  double lowest_frequency() const;
  double highest_frequency() const;
  double bandwidth() const;
  // The modulus of its output is kept at every 2^level-th sample.
  int level() const;
};

// From the highest frequency down: `per_octave` filters an octave, then evenly spaced ones.
std::vector<Wavelet> WaveletBank(int per_octave, WaveletShape shape);

// Of the Gaussian low-pass that belongs to a bank.
double LowPassWidth(int per_octave);

}  // namespace akin
