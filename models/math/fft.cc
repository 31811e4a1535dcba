#include "models/math/fft.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <numbers>

extern "C" {
#include <libavutil/tx.h>
}

#include "models/math/kernels.h"
#include "models/math/lanes.h"

namespace akin {
namespace {

class Plan {
 public:
  Plan() = default;
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() { av_tx_uninit(&context_); }

  void Run(bool inverse, size_t size, void* in, void* out) {
    const float scale = 1;
    if (context_ == nullptr &&
        av_tx_init(&context_, &run_, AV_TX_FLOAT_FFT, inverse ? 1 : 0, size, &scale, 0) < 0) {
      std::abort();
    }
    run_(context_, out, in, sizeof(Complex));
  }

 private:
  AVTXContext* context_ = nullptr;
  av_tx_fn run_ = nullptr;
};

constexpr size_t kExponents = 18;
constexpr size_t kBinsAtOnce = kLanes / 2;

// Four bins in reverse order, conjugated.
[[gnu::always_inline]] inline Lanes Mirrored(const Lanes& bins) {
  return __builtin_shufflevector(bins, bins, 6, 7, 4, 5, 2, 3, 0, 1) *
         Lanes{1, -1, 1, -1, 1, -1, 1, -1};
}

// -i exp(-2 pi i k / size) / 2, for k up to size / 4.
std::vector<Complex> Twiddles(size_t size) {
  std::vector<Complex> twiddles(size / 4 + 1);
  for (size_t k = 0; k < twiddles.size(); ++k) {
    twiddles[k] = Complex(std::polar(0.5, -std::numbers::pi * (2.0 * k / size + 0.5)));
  }
  return twiddles;
}

// From the transform of a real signal read as `half` complex numbers, to its own first half + 1
// bins. FFmpeg's real transform does this a bin at a time, which takes as long as all the rest.
AKIN_VECTOR_LOOPS void Untangle(size_t half, const Complex* twiddles, Complex* bins) {
  bins[half] = bins[0].real() - bins[0].imag();
  bins[0] = bins[0].real() + bins[0].imag();
  size_t k = 1;
  for (; k + kBinsAtOnce <= half / 2; k += kBinsAtOnce) {
    Complex* far = &bins[half - k - (kBinsAtOnce - 1)];
    const Lanes low = Load(&bins[k]);
    const Lanes high = Mirrored(Load(far));
    const Lanes gap = low - high;
    const Lanes w = Load(&twiddles[k]);
    const Lanes odd = gap * __builtin_shufflevector(w, w, 0, 0, 2, 2, 4, 4, 6, 6) +
                      __builtin_shufflevector(gap, gap, 1, 0, 3, 2, 5, 4, 7, 6) *
                          __builtin_shufflevector(w, w, 1, 1, 3, 3, 5, 5, 7, 7) *
                          Lanes{-1, 1, -1, 1, -1, 1, -1, 1};
    const Lanes even = (low + high) * 0.5F;
    Store(even + odd, &bins[k]);
    Store(Mirrored(even - odd), far);
  }
  for (; k <= half / 2; ++k) {
    const Complex even = (bins[k] + std::conj(bins[half - k])) * 0.5F;
    const Complex odd = (bins[k] - std::conj(bins[half - k])) * twiddles[k];
    bins[k] = even + odd;
    bins[half - k] = std::conj(even - odd);
  }
}

}  // namespace

void RealFft(size_t size, AlignedVector<float>& samples, AlignedVector<Complex>& bins) {
  thread_local std::array<std::pair<Plan, std::vector<Complex>>, kExponents> plans;
  auto& [plan, twiddles] = plans.at(std::countr_zero(size));
  if (twiddles.empty()) twiddles = Twiddles(size);
  plan.Run(false, size / 2, samples.data(), bins.data());
  Untangle(size / 2, twiddles.data(), bins.data());
}

AKIN_VECTOR_LOOPS void CompleteSpectrum(size_t size, AlignedVector<Complex>& bins) {
  Complex* middle = &bins[size / 2];
  for (size_t k = 0; k < size / 2; k += kBinsAtOnce) {
    Store(Mirrored(Load(middle - k - (kBinsAtOnce - 1))), middle + k);
  }
}

void InverseFft(size_t size, AlignedVector<Complex>& bins, AlignedVector<Complex>& samples) {
  thread_local std::array<Plan, kExponents> plans;
  plans.at(std::countr_zero(size)).Run(true, size, bins.data(), samples.data());
}

std::vector<float> Autocorrelation(std::span<const float> power) {
  AlignedVector<float> even(2 * (power.size() - 1));
  for (size_t i = 0; i < even.size(); ++i) even[i] = power[std::min(i, even.size() - i)];
  AlignedVector<Complex> lags(power.size());
  RealFft(even.size(), even, lags);
  std::vector<float> correlation(lags.size());
  std::ranges::transform(lags, correlation.begin(), [](const Complex& lag) { return lag.real(); });
  return correlation;
}

std::vector<float> HannWindow(size_t size) {
  std::vector<float> window(size);
  for (size_t i = 0; i < size; ++i)
    window[i] = 0.5 - 0.5 * std::cos(2 * std::numbers::pi * i / size);
  return window;
}

}  // namespace akin
