#include "models/math/fft.h"

#include <array>
#include <bit>
#include <cstdlib>
#include <numbers>

extern "C" {
#include <libavutil/tx.h>
}

namespace akin {
namespace {

class Plan {
 public:
  Plan() = default;
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() { av_tx_uninit(&context_); }

  void Run(AVTXType type, bool inverse, size_t size, void* in, void* out, ptrdiff_t stride) {
    const float scale = 1;
    if (context_ == nullptr &&
        av_tx_init(&context_, &run_, type, inverse ? 1 : 0, size, &scale, 0) < 0) {
      std::abort();
    }
    run_(context_, out, in, stride);
  }

 private:
  AVTXContext* context_ = nullptr;
  av_tx_fn run_ = nullptr;
};

using PlansByExponent = std::array<Plan, 18>;

}  // namespace

void RealFft(size_t size, AlignedVector<float>& samples, AlignedVector<Complex>& bins) {
  thread_local PlansByExponent plans;
  plans.at(std::countr_zero(size))
      .Run(AV_TX_FLOAT_RDFT, false, size, samples.data(), bins.data(), sizeof(float));
}

void InverseFft(size_t size, AlignedVector<Complex>& bins, AlignedVector<Complex>& samples) {
  thread_local PlansByExponent plans;
  plans.at(std::countr_zero(size))
      .Run(AV_TX_FLOAT_FFT, true, size, bins.data(), samples.data(), sizeof(Complex));
}

std::vector<float> HannWindow(size_t size) {
  std::vector<float> window(size);
  for (size_t i = 0; i < size; ++i)
    window[i] = 0.5 - 0.5 * std::cos(2 * std::numbers::pi * i / size);
  return window;
}

}  // namespace akin
