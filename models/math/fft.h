#pragma once

#include <complex>
#include <cstddef>
#include <new>
#include <span>
#include <vector>

namespace akin {

using Complex = std::complex<float>;

// The transforms need buffers aligned for vector instructions.
template <typename T>
struct FftAllocator {
  using value_type = T;
  static constexpr std::align_val_t kAlignment{64};

  FftAllocator() = default;
  template <typename U>
  explicit FftAllocator(const FftAllocator<U>& /*other*/) {}
  T* allocate(size_t count) { return static_cast<T*>(operator new(count * sizeof(T), kAlignment)); }
  void deallocate(T* values, size_t /*count*/) { operator delete(values, kAlignment); }
  bool operator==(const FftAllocator&) const = default;
};

template <typename T>
using FftBuffer = std::vector<T, FftAllocator<T>>;

// Unscaled transforms of the first `size` values, a power of two from 8 to 131,072. The input may
// be overwritten. Thread-safe: each thread keeps its own plans.

// Writes size / 2 + 1 bins.
void RealFft(size_t size, FftBuffer<float>& samples, FftBuffer<Complex>& bins);
void InverseFft(size_t size, FftBuffer<Complex>& bins, FftBuffer<Complex>& samples);

// A periodic Hann window.
std::vector<float> HannWindow(size_t size);

}  // namespace akin
