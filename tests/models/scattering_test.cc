#include "models/features/scattering.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/support/expect.h"
#include "tests/support/synthetic_audio.h"

namespace akin {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

double CentreHz(const Wavelet& wavelet) { return wavelet.centre / kTurn * kSampleRateHz; }

size_t ColumnOf(const Scattering& scattering, int per_octave, int first, int second) {
  return std::ranges::find_if(scattering.paths(),
                              [&](const Scattering::Path& path) {
                                return path.per_octave == per_octave && path.first == first &&
                                       path.second == second;
                              }) -
         scattering.paths().begin();
}

// Reference values in this file come from ScatNet (commit 59d935a) run in Octave with T = 8192.

TEST(ScatteringTest, BanksAndPathsAreThoseOfScatNet) {
  const std::vector<Wavelet> fine = WaveletBank(8, WaveletShape::kGabor);
  ASSERT_EQ(fine.size(), 76);
  EXPECT_NEAR(CentreHz(fine[0]), 10567.5, 0.1);
  EXPECT_NEAR(CentreHz(fine[64]), 41.28, 0.01);
  EXPECT_NEAR(CentreHz(fine[75]), 3.57, 0.01);
  EXPECT_NEAR(fine[0].gain, 1.3628, 2e-4);
  EXPECT_NEAR(WaveletBank(1, WaveletShape::kGabor)[0].gain, 1.2917, 2e-4);
  EXPECT_NEAR(WaveletBank(1, WaveletShape::kMorlet)[0].gain, 1.3039, 2e-4);
  EXPECT_NEAR(LowPassWidth(8), 1780.83, 0.01);
  EXPECT_NEAR(LowPassWidth(1), 2364.83, 0.01);

  const Scattering scattering;
  EXPECT_EQ(scattering.paths().size(), 525);
  EXPECT_EQ(std::ranges::count(scattering.paths(), 8, &Scattering::Path::per_octave), 433);
}

TEST(ScatteringTest, AModulatedToneGivesScatNetsCoefficients) {
  Samples x(65'536);
  for (size_t i = 0; i < x.size(); ++i) {
    const double t = static_cast<double>(i) / kSampleRateHz;
    x[i] = 0.5 * std::cos(kTurn * 1000 * t) * (1 + 0.5 * std::cos(kTurn * 20 * t));
  }
  const Scattering scattering;
  const Matrix logs = scattering.LogCoefficients(x);
  ASSERT_EQ(logs.rows(), 16);
  const auto at = [&](int per_octave, int first, int second) {
    return std::exp(logs(7, ColumnOf(scattering, per_octave, first, second)));
  };
  EXPECT_NEAR(at(8, 27, -1), 0.317150, 3e-4);
  EXPECT_NEAR(at(8, 27, 9), 0.24517, 3e-4);
  EXPECT_NEAR(at(1, 3, -1), 0.321784, 3e-4);
  EXPECT_NEAR(at(1, 3, 9), 0.26374, 3e-4);
}

// The slow way: convolution in time, in double precision, on a signal kept at `level`.
class PlainSignal {
 public:
  PlainSignal(std::vector<double> samples, int level)
      : samples_(std::move(samples)), level_(level) {}

  PlainSignal Modulus(const Wavelet& wavelet) const {
    const double offset = wavelet.shape == WaveletShape::kMorlet
                              ? std::exp(-std::pow(wavelet.centre * wavelet.width, 2) / 2)
                              : 0;
    const int level = std::max(level_, wavelet.level());
    const auto taps = Taps(wavelet.width, [&](double lag) {
      return wavelet.gain * (std::polar(1.0, wavelet.centre * lag) - offset);
    });
    std::vector<double> out;
    for (size_t i = 0; i < samples_.size(); i += size_t{1} << (level - level_)) {
      out.push_back(std::abs(Convolve(taps, i)));
    }
    return {out, level};
  }

  double Average(size_t frame) const {
    return Convolve(Taps(LowPassWidth(1), [](double) { return 1.0; }), frame << (12 - level_))
        .real();
  }

 private:
  using Kernel = std::vector<std::complex<double>>;

  Kernel Taps(double width, const std::function<std::complex<double>(double)>& carrier) const {
    const double step = std::exp2(level_);
    const auto reach = static_cast<int>(5 * width / step) + 1;
    Kernel taps;
    for (int i = -reach; i <= reach; ++i) {
      taps.push_back(carrier(i * step) * std::exp(-std::pow(i * step / width, 2) / 2) * step /
                     (width * std::sqrt(kTurn)));
    }
    return taps;
  }

  std::complex<double> Convolve(const Kernel& taps, size_t position) const {
    const ptrdiff_t size = std::ssize(samples_);
    std::complex<double> sum;
    for (ptrdiff_t tap = 0; tap < std::ssize(taps); ++tap) {
      ptrdiff_t i = static_cast<ptrdiff_t>(position) + std::ssize(taps) / 2 - tap;
      while (i < 0 || i >= size) i = i < 0 ? -1 - i : 2 * size - 1 - i;
      sum += taps[tap] * samples_[i];
    }
    return sum;
  }

  std::vector<double> samples_;
  int level_;
};

TEST(ScatteringTest, EveryPathMatchesAPlainSlowVersion) {
  // Long enough for two blocks in the last stage, whose seam lies at frame 24.
  Samples x = Music(Style::kDrums, 1, 6.5);
  const Samples noise = Noise(1, 6.5);
  for (size_t i = 0; i < x.size(); ++i) x[i] += noise[i];
  const Scattering scattering;
  const Matrix fast = scattering.Coefficients(x);
  const std::vector<Wavelet> coarse = WaveletBank(1, WaveletShape::kGabor);
  const std::vector<Wavelet> fine = WaveletBank(8, WaveletShape::kGabor);
  const std::vector<Wavelet> second = WaveletBank(1, WaveletShape::kMorlet);
  const PlainSignal signal({x.begin(), x.end()}, 0);
  PlainSignal parent = signal;
  for (size_t column = 0; column < scattering.paths().size(); ++column) {
    const Scattering::Path& path = scattering.paths()[column];
    if (path.first < 0) continue;
    if (path.second < 0)
      parent = signal.Modulus((path.per_octave == 8 ? fine : coarse)[path.first]);
    const PlainSignal slow = path.second < 0 ? parent : parent.Modulus(second[path.second]);
    for (const size_t frame : {10, 23, 24}) {
      ASSERT_NEAR(fast(frame, column), slow.Average(frame),
                  0.01 * slow.Average(frame) + 1e-3 * parent.Average(frame))
          << path.per_octave << " " << path.first << " " << path.second << ", frame " << frame;
    }
  }
}

TEST(ScatteringTest, ABandLimitOnlyLeavesPathsOut) {
  const Samples x = Noise(2, 1.3);
  const Scattering full;
  const Scattering limited(7000);
  const Matrix all = full.LogCoefficients(x);
  const Matrix some = limited.LogCoefficients(x);
  ASSERT_LT(some.cols(), all.cols());
  for (size_t column = 0; column < some.cols(); ++column) {
    const Scattering::Path& path = limited.paths()[column];
    EXPECT_EQ(some(3, column), all(3, ColumnOf(full, path.per_octave, path.first, path.second)));
  }
}

}  // namespace
}  // namespace akin
