// Spectra are half of what analysing a song costs. FFmpeg's transforms interleave the parts of a
// number and stop at AVX2, and take up to three times as long as these.

// GCC would give each of a butterfly's many streams a register of its own, and spill most of them.
#ifndef __clang__
#pragma GCC optimize("no-ivopts")
#endif

#include "models/math/fft.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <optional>

#include "models/math/highway_targets.h"
#include "models/math/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/math/fft.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace akin::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kWidest = hn::MaxLanes(hn::ScalableTag<float>());
// As many numbers as the registers hold, with room to work.
constexpr size_t kRadix = kWidest == 16 ? 8 : 4;
constexpr size_t kSizeCount = 18;

// Borrowed complex numbers.
template <typename Float>
struct Parts {
  Float* real;
  Float* imaginary;
};
using Source = Parts<const float>;
using Target = Parts<float>;

inline Source From(const ComplexNumbers& z) { return {z.real.data(), z.imaginary.data()}; }
inline Target To(ComplexNumbers& z) { return {z.real.data(), z.imaginary.data()}; }

// kLanes complex numbers.
template <size_t kLanes>
struct Pack {
  using D = hn::CappedTag<float, kLanes>;

  static HWY_INLINE Pack Load(Source from, size_t at) {
    return {LoadU(D(), from.real + at), LoadU(D(), from.imaginary + at)};
  }
  static HWY_INLINE Pack Repeat(Source from, size_t at) {
    return {Set(D(), from.real[at]), Set(D(), from.imaginary[at])};
  }
  HWY_INLINE void Store(Target to, size_t at) const {
    StoreU(re, D(), to.real + at);
    StoreU(im, D(), to.imaginary + at);
  }
  HWY_INLINE Pack operator+(const Pack& z) const { return {Add(re, z.re), Add(im, z.im)}; }
  HWY_INLINE Pack operator-(const Pack& z) const { return {Sub(re, z.re), Sub(im, z.im)}; }
  HWY_INLINE Pack operator*(const Pack& z) const {
    return {NegMulAdd(im, z.im, Mul(re, z.re)), MulAdd(re, z.im, Mul(im, z.re))};
  }
  // In reverse order, and conjugated.
  HWY_INLINE Pack Mirrored() const { return {Reverse(D(), re), Neg(Reverse(D(), im))}; }

  hn::Vec<D> re;
  hn::Vec<D> im;
};

// The transform of kCount numbers in each lane, for up to 16.
template <size_t kCount, size_t kLanes>
HWY_INLINE void Butterfly(std::array<Pack<kLanes>, kCount>& x) {
  if constexpr (kCount > 1) {
    constexpr size_t kHalf = kCount / 2;
    // Of sixteenths of a turn.
    constexpr std::array kSines = {0.0F, 0.38268343F, 0.70710678F, 0.92387953F, 1.0F};
    std::array<Pack<kLanes>, kHalf> evens{};
    std::array<Pack<kLanes>, kHalf> odds{};
#pragma GCC unroll 8
    for (size_t k = 0; k < kHalf; ++k) {
      evens[k] = x[2 * k];
      odds[k] = x[2 * k + 1];
    }
    Butterfly(evens);
    Butterfly(odds);
#pragma GCC unroll 8
    for (size_t k = 0; k < kHalf; ++k) {
      const size_t angle = k * 16 / kCount;
      Pack<kLanes> odd = odds[k];
      if (angle % 4 != 0) {
        const typename Pack<kLanes>::D d;
        odd = odd * Pack<kLanes>{Set(d, kSines[4 - angle % 4]), Set(d, -kSines[angle % 4])};
      }
      // A further quarter turn only swaps the parts.
      const Pack<kLanes>& even = evens[k];
      x[k] = angle < 4 ? even + odd : Pack<kLanes>{Add(even.re, odd.im), Sub(even.im, odd.re)};
      x[k + kHalf] =
          angle < 4 ? even - odd : Pack<kLanes>{Sub(even.re, odd.im), Add(even.im, odd.re)};
    }
  }
}

template <size_t kCount, size_t kLanes>
HWY_INLINE std::array<Pack<kLanes>, kCount> TransformOf(Source from, size_t first, size_t step) {
  std::array<Pack<kLanes>, kCount> x{};
#pragma GCC unroll 16
  for (size_t k = 0; k < kCount; ++k) x[k] = Pack<kLanes>::Load(from, first + k * step);
  Butterfly(x);
  return x;
}

// The even lanes of `low` and then of `high`, and likewise the odd ones.
template <class D, class V = hn::Vec<D>>
HWY_INLINE std::array<V, 2> Unzip(D d, V low, V high) {
  if constexpr (hn::MaxLanes(d) == 1) {
    return {low, high};
  } else {
    return {ConcatEven(d, high, low), ConcatOdd(d, high, low)};
  }
}

// Stores one part of a square of numbers, transposed.
template <size_t kLanes, auto kPart>
HWY_INLINE void StoreTransposed(const std::array<Pack<kLanes>, kLanes>& x, float* to) {
  const typename Pack<kLanes>::D d;
  std::array<hn::Vec<decltype(d)>, kLanes> rows{};
#pragma GCC unroll 16
  for (size_t k = 0; k < kLanes; ++k) rows[k] = x[k].*kPart;
#pragma GCC unroll 4
  for (size_t done = 1; done < kLanes; done *= 2) {
    const auto before = rows;
#pragma GCC unroll 8
    for (size_t k = 0; k < kLanes / 2; ++k) {
      const auto [even, odd] = Unzip(d, before[2 * k], before[2 * k + 1]);
      rows[k] = even;
      rows[k + kLanes / 2] = odd;
    }
  }
#pragma GCC unroll 16
  for (size_t k = 0; k < kLanes; ++k) StoreU(rows[k], d, to + k * kLanes);
}

// Stockham's algorithm. A pass of radix r splits each of `count` interleaved transforms of `size`
// numbers into r smaller ones, and so needs no reordering at the end.
struct Pass {
  size_t size;
  size_t count;
  size_t radix;
  // For each output of each butterfly. In the first pass, those of a vector of butterflies lie side
  // by side.
  ComplexNumbers twiddles;
};

// Its radix is the count of lanes, so that later passes find a transform in each.
template <size_t kLanes>
void RunFirstPass(const Pass& pass, Source from, Target to) {
  const size_t step = pass.size / kLanes;
  const Source twiddles = From(pass.twiddles);
  for (size_t p = 0; p < step; p += kLanes) {
    auto x = TransformOf<kLanes, kLanes>(from, p, step);
#pragma GCC unroll 16
    for (size_t k = 1; k < kLanes; ++k)
      x[k] = x[k] * Pack<kLanes>::Load(twiddles, (p + k) * kLanes);
    StoreTransposed<kLanes, &Pack<kLanes>::re>(x, to.real + p * kLanes);
    StoreTransposed<kLanes, &Pack<kLanes>::im>(x, to.imaginary + p * kLanes);
  }
}

template <size_t kCount, size_t kLanes>
void RunPass(const Pass& pass, Source from, Target to) {
  if constexpr (kCount > 2) {
    if (pass.radix < kCount) return RunPass<kCount / 2, kLanes>(pass, from, to);
  }
  const size_t butterflies = pass.size / kCount;
  const size_t count = pass.count;
  const Source twiddles = From(pass.twiddles);
  for (size_t p = 0; p < butterflies; ++p) {
    for (size_t q = 0; q < count; q += kLanes) {
      auto x = TransformOf<kCount, kLanes>(from, p * count + q, butterflies * count);
      if (p > 0) {
#pragma GCC unroll 8
        for (size_t k = 1; k < kCount; ++k)
          x[k] = x[k] * Pack<kLanes>::Repeat(twiddles, p * kCount + k);
      }
#pragma GCC unroll 8
      for (size_t k = 0; k < kCount; ++k) x[k].Store(to, (p * kCount + k) * count + q);
    }
  }
}

// Sets z[at] to exp(-2 pi i turns), times `radius`.
void SetTurned(ComplexNumbers& z, size_t at, double turns, double radius = 1) {
  z.real[at] = static_cast<float>(radius * std::cos(2 * std::numbers::pi * turns));
  z.imaginary[at] = static_cast<float>(-radius * std::sin(2 * std::numbers::pi * turns));
}

// All that transforms of one size need, for one thread.
class Plan {
 public:
  static Plan& For(size_t size) {
    thread_local std::array<std::optional<Plan>, kSizeCount> plans;
    std::optional<Plan>& plan = plans.at(std::countr_zero(size));
    return plan ? *plan : plan.emplace(size);
  }

  explicit Plan(size_t size) : size_(size), spare_(size), halves_(size + 1), untangling_(size / 2) {
    while (lanes_ * lanes_ > size) lanes_ = lanes_ > 4 ? lanes_ / 2 : 1;
    for (size_t count = 1; count < size; count *= passes_.back().radix) {
      const size_t left = size / count;
      const size_t radix = passes_.empty() ? lanes_ : left == 16 ? 4 : std::min(left, kRadix);
      Pass& pass = passes_.emplace_back(Pass{left, count, radix, ComplexNumbers(left)});
      const size_t width = passes_.size() == 1 ? lanes_ : 1;
      for (size_t at = 0; at < left; ++at) {
        const size_t butterfly = at / width / radix * width + at % width;
        SetTurned(pass.twiddles, at, 1.0 * (at / width % radix * butterfly) / left);
      }
    }
    for (size_t k = 0; k < size / 2; ++k) SetTurned(untangling_, k, 0.25 + 0.5 * k / size, 0.5);
  }

  // `from` is not overwritten.
  template <size_t kLanes = kWidest>
  void Transform(Source from, Target to) {
    if constexpr (kLanes > 1) {
      if (lanes_ < kLanes) return Transform<(kLanes > 4 ? kLanes / 2 : 1)>(from, to);
    }
    for (size_t i = 0; i < passes_.size(); ++i) {
      const Target next = (passes_.size() - i) % 2 == 1 ? to : To(spare_);
      (i == 0 ? RunFirstPass<kLanes> : RunPass<kRadix, kLanes>)(passes_[i], from, next);
      from = {next.real, next.imaginary};
    }
  }

  // Of twice the size, by reading the samples as complex numbers.
  template <size_t kLanes = kWidest>
  void TransformReal(const float* samples, const float* window, Target bins) {
    if constexpr (kLanes > 1) {
      if (size_ < 2 * kLanes) return TransformReal<1>(samples, window, bins);
    }
    using Numbers = Pack<kLanes>;
    const typename Numbers::D d;
    const size_t size = size_;
    for (size_t k = 0; k < size; k += kLanes) {
      auto low = LoadU(d, samples + 2 * k);
      auto high = LoadU(d, samples + 2 * k + kLanes);
      if (window != nullptr) {
        low = Mul(low, LoadU(d, window + 2 * k));
        high = Mul(high, LoadU(d, window + 2 * k + kLanes));
      }
      const auto [even, odd] = Unzip(d, low, high);
      Numbers{even, odd}.Store(bins, k);
    }
    Transform({bins.real, bins.imaginary}, To(halves_));

    const Source z = From(halves_);
    const Source twiddles = From(untangling_);
    Pack<1>::Load(z, 0).Store(To(halves_), size);
    Pack<1>::Load(z, size / 2).Mirrored().Store(bins, size / 2);
    for (size_t k = 0; k < size / 2; k += kLanes) {
      const size_t far = size - k - (kLanes - 1);
      const Numbers low = Numbers::Load(z, k);
      const Numbers high = Numbers::Load(z, far).Mirrored();
      const Numbers sum = low + high;
      const Numbers even{Mul(sum.re, Set(d, 0.5F)), Mul(sum.im, Set(d, 0.5F))};
      const Numbers odd = (low - high) * Numbers::Load(twiddles, k);
      (even + odd).Store(bins, k);
      (even - odd).Mirrored().Store(bins, far);
    }
  }

 private:
  const size_t size_;
  size_t lanes_ = kWidest;
  std::vector<Pass> passes_;
  ComplexNumbers spare_;
  ComplexNumbers halves_;
  // -i exp(-pi i k / size) / 2
  ComplexNumbers untangling_;
};

void RealFftLanes(std::span<const float> samples, const float* window, ComplexNumbers& bins) {
  Plan::For(samples.size() / 2).TransformReal(samples.data(), window, To(bins));
}

template <size_t kLanes>
void Complete(size_t half, ComplexNumbers& bins) {
  const Source from = From(bins);
  const Target to = To(bins);
  for (size_t k = 0; k < half; k += kLanes)
    Pack<kLanes>::Load(from, half - k - (kLanes - 1)).Mirrored().Store(to, half + k);
}

void CompleteSpectrumLanes(size_t size, ComplexNumbers& bins) {
  (size < 2 * kWidest ? Complete<1> : Complete<kWidest>)(size / 2, bins);
}

// Swapping the parts before and after turns one direction into the other.
void InverseFftLanes(size_t size, const ComplexNumbers& bins, ComplexNumbers& samples) {
  Plan::For(size).Transform({bins.imaginary.data(), bins.real.data()},
                            {samples.imaginary.data(), samples.real.data()});
}

}  // namespace akin::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace akin {

HWY_EXPORT(RealFftLanes);
HWY_EXPORT(CompleteSpectrumLanes);
HWY_EXPORT(InverseFftLanes);

void RealFft(std::span<const float> samples, ComplexNumbers& bins, std::span<const float> window) {
  HWY_DYNAMIC_DISPATCH(RealFftLanes)(samples, window.empty() ? nullptr : window.data(), bins);
}

void CompleteSpectrum(size_t size, ComplexNumbers& bins) {
  HWY_DYNAMIC_DISPATCH(CompleteSpectrumLanes)(size, bins);
}

void InverseFft(size_t size, const ComplexNumbers& bins, ComplexNumbers& samples) {
  HWY_DYNAMIC_DISPATCH(InverseFftLanes)(size, bins, samples);
}

AKIN_VECTOR_LOOPS void Modulus(const ComplexNumbers& z, std::span<float> moduli, size_t first) {
  const float* real = z.real.data() + first;
  const float* imaginary = z.imaginary.data() + first;
#pragma omp simd
  for (size_t i = 0; i < moduli.size(); ++i)
    moduli[i] = std::sqrt(real[i] * real[i] + imaginary[i] * imaginary[i]);
}

std::vector<float> Autocorrelation(std::span<const float> power) {
  std::vector<float> even(2 * (power.size() - 1));
  for (size_t i = 0; i < even.size(); ++i) even[i] = power[std::min(i, even.size() - i)];
  ComplexNumbers lags(power.size());
  RealFft(even, lags);
  return {lags.real.begin(), lags.real.end()};
}

std::vector<float> HannWindow(size_t size) {
  std::vector<float> window(size);
  for (size_t i = 0; i < size; ++i)
    window[i] = 0.5 - 0.5 * std::cos(2 * std::numbers::pi * i / size);
  return window;
}

}  // namespace akin
#endif
