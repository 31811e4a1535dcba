#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "models/math/aligned.h"

namespace akin {

// With the two parts apart, arithmetic on whole vectors of them needs no shuffling.
struct ComplexNumbers {
  explicit ComplexNumbers(size_t count = 0) : real(count), imaginary(count) {}

  AlignedVector<float> real;
  AlignedVector<float> imaginary;
};

// Unscaled transforms, whose size is a power of two from 8 to 131,072. Thread-safe.

// Writes samples.size() / 2 + 1 bins. The samples are multiplied by `window`, if there is one.
void RealFft(std::span<const float> samples, ComplexNumbers& bins,
             std::span<const float> window = {});
// Fills in the other bins after RealFft.
void CompleteSpectrum(size_t size, ComplexNumbers& bins);
// Of the first `size` bins.
void InverseFft(size_t size, const ComplexNumbers& bins, ComplexNumbers& samples);

// Of z[first] and those after it.
void Modulus(const ComplexNumbers& z, std::span<float> moduli, size_t first = 0);

// From the size / 2 + 1 bins of a power spectrum: as many lags, each multiplied by the size.
std::vector<float> Autocorrelation(std::span<const float> power);

// A periodic Hann window.
std::vector<float> HannWindow(size_t size);

}  // namespace akin
