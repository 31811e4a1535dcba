#pragma once

#include <complex>
#include <cstddef>
#include <span>
#include <vector>

#include "models/math/aligned.h"

namespace akin {

using Complex = std::complex<float>;

// Unscaled transforms of the first `size` values, a power of two from 8 to 131,072. The input may
// be overwritten. Thread-safe: each thread keeps its own plans.

// Writes size / 2 + 1 bins.
void RealFft(size_t size, AlignedVector<float>& samples, AlignedVector<Complex>& bins);
// Fills in the other bins after RealFft.
void CompleteSpectrum(size_t size, AlignedVector<Complex>& bins);
void InverseFft(size_t size, AlignedVector<Complex>& bins, AlignedVector<Complex>& samples);

// From the size / 2 + 1 bins of a power spectrum: as many lags, each multiplied by the size.
std::vector<float> Autocorrelation(std::span<const float> power);

// A periodic Hann window.
std::vector<float> HannWindow(size_t size);

}  // namespace akin
