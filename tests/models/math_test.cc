#include "models/math/highway_targets.h"
// Comes after the choice of targets.
#include <hwy/targets.h>

#include <cmath>
#include <complex>
#include <map>
#include <numbers>
#include <numeric>

#include "models/features/mel.h"
#include "models/features/whitening.h"
#include "models/math/banded_matrix.h"
#include "models/math/byte_distances.h"
#include "models/math/fft.h"
#include "models/math/fixed_point.h"
#include "models/math/half.h"
#include "models/math/kernels.h"
#include "models/math/products.h"
#include "models/math/random.h"
#include "models/sound/sound.h"
#include "models/training/mcrbm/initialisation.h"
#include "tests/support/expect.h"
#include "tests/support/synthetic_audio.h"

namespace akin {
namespace {

Matrix RandomMatrix(size_t rows, size_t cols, uint64_t seed) {
  Matrix matrix(rows, cols);
  Random(seed).FillNormal(1, matrix.values());
  return matrix;
}

std::complex<double> PlainFourier(std::span<const float> x, size_t bin) {
  std::complex<double> sum;
  for (size_t i = 0; i < x.size(); ++i) {
    sum += std::polar(1.0, -2 * std::numbers::pi * bin * i / x.size()) * static_cast<double>(x[i]);
  }
  return sum;
}

TEST(KernelsTest, FunctionsMatchTheStandardLibraryAtEveryLength) {
  for (size_t size = 1; size < 40; ++size) {
    std::vector<float> x(size);
    Random(size).FillNormal(8, x);
    x.front() = size % 2 == 0 ? 1e4 : -1e4;
    std::vector<float> sigmoid = x;
    std::vector<float> logarithm = x;
    std::vector<float> softplus(size, 1);
    const std::vector<float> y(size, 0.5F);
    EXPECT_NEAR(Dot(x, y), std::accumulate(x.begin(), x.end(), 0.0) / 2, 0.01);
    Sigmoid(sigmoid);
    LogMagnitude(0.01F, logarithm);
    AddSoftplus(x, softplus);
    for (size_t i = 0; i < size; ++i) {
      const double value = x[i];
      EXPECT_NEAR(sigmoid[i], 1 / (1 + std::exp(-value)), 1e-6);
      EXPECT_NEAR(logarithm[i], std::log(std::abs(value) + 0.01), 1e-5);
      EXPECT_NEAR(softplus[i], 1 + std::fmax(value, 0) + std::log1p(std::exp(-std::abs(value))),
                  1e-5);
    }
  }
}

// Runs `check` with each instruction set that the machine has, down to the baseline.
void OnEveryTarget(const std::function<void()>& check) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(KernelsTest, ByteDistancesMatchPlainLoopsOnEveryInstructionSet) {
  Random random(1);
  for (const size_t size : {32, 96, 1152, 32'768}) {
    std::vector<uint8_t> bytes(13 * size);
    for (size_t i = 0; i < bytes.size(); ++i)
      bytes[i] = i < size ? 0 : i >= 12 * size ? 255 : random.Below(256);
    const ByteRows queries{bytes.data(), 5, size};
    const ByteRows rows{&bytes[6 * size], 7, size};
    std::vector<uint32_t> plain_l1(6 * 10);
    std::vector<uint32_t> plain_l2(6 * 10);
    for (size_t pair = 0; pair < 5 * 7; ++pair) {
      for (size_t i = 0; i < size; ++i) {
        const int gap = queries.row(pair / 7)[i] - rows.row(pair % 7)[i];
        plain_l1[pair / 7 * 10 + pair % 7] += std::abs(gap);
        plain_l2[pair / 7 * 10 + pair % 7] += gap * gap;
      }
    }
    OnEveryTarget([&] {
      std::vector<uint32_t> distances(6 * 10);
      DistancesL1(queries, rows, distances.data(), 10);
      EXPECT_EQ(distances, plain_l1);
      DistancesSquaredL2(queries, rows, distances.data(), 10);
      EXPECT_EQ(distances, plain_l2);
    });
  }
}

TEST(MatrixTest, RowsAPowerOfTwoApartGiveTheSameProduct) {
  const Matrix a = RandomMatrix(3, 600, 1);
  const Matrix b = RandomMatrix(600, 512, 2);
  const Matrix banded = Multiply(Plain(a), Plain(b));
  const Matrix whole = Multiply(Plain(a), Transposed(Transpose(b)));
  for (size_t i = 0; i < whole.values().size(); ++i)
    EXPECT_NEAR(banded.values()[i], whole.values()[i], 1e-3);
}

TEST(MatrixTest, ProductsMatchPlainLoops) {
  const Matrix a = RandomMatrix(7, 19, 1);
  const Matrix b = RandomMatrix(19, 5, 2);
  const Matrix plain = Multiply(Plain(a), Plain(b));
  const Matrix flipped = Multiply(Transposed(Transpose(a)), Transposed(Transpose(b)));
  for (size_t r = 0; r < 7; ++r) {
    for (size_t c = 0; c < 5; ++c) {
      double sum = 0;
      for (size_t i = 0; i < 19; ++i) sum += a(r, i) * b(i, c);
      EXPECT_NEAR(plain(r, c), sum, 1e-5);
      EXPECT_NEAR(flipped(r, c), sum, 1e-5);
    }
  }
}

// It stands behind Multiply only on some processors, and is tested on all.
TEST(MatrixTest, EigensProductMatchesPlainLoopsInEveryLayout) {
  const Matrix values = RandomMatrix(60, 60, 1);
  const auto at = [](const Operand& x, size_t r, size_t c) {
    return x.transposed ? x.view.row(c)[r] : x.view.row(r)[c];
  };
  // The rows of these views overlap, as those of stacked frames do.
  const auto operand = [&](size_t rows, size_t cols, bool transposed) {
    if (transposed) std::swap(rows, cols);
    return Operand{{values.values().data(), rows, cols, 11}, transposed};
  };
  for (const auto& [rows, cols] : {std::pair<size_t, size_t>{23, 17}, {1, 17}, {23, 1}}) {
    for (int layout = 0; layout < 4; ++layout) {
      const Operand a = operand(rows, 40, layout / 2 == 1);
      const Operand b = operand(40, cols, layout % 2 == 1);
      Matrix fresh(rows, cols, NAN);
      Matrix added(rows, cols, 3);
      ProductByEigen(a, b, 1, 0, fresh.values());
      ProductByEigen(a, b, -2, 1, added.values());
      for (size_t i = 0; i < rows * cols; ++i) {
        double sum = 0;
        for (size_t k = 0; k < 40; ++k) sum += at(a, i / cols, k) * at(b, k, i % cols);
        EXPECT_NEAR(fresh.values()[i], sum, 1e-4) << layout;
        EXPECT_NEAR(added.values()[i], 3 - 2 * sum, 1e-4) << layout;
      }
    }
  }
}

TEST(FftTest, MatchesTheDefinitionAtEverySizeOnEveryInstructionSet) {
  for (size_t size = 8; size <= 131'072; size *= 2) {
    const Samples x = Noise(size, size, 1);
    const std::vector<float> window = HannWindow(size);
    Samples windowed = x;
    MultiplyBy(window, windowed);
    Random random(size);
    std::map<size_t, std::complex<double>> expected;
    for (const size_t bin : {size_t{0}, size_t{1}, size / 4, size / 2, size - 1, random.Below(size),
                             random.Below(size), random.Below(size)})
      expected[bin] = PlainFourier(windowed, bin);
    OnEveryTarget([&] {
      ComplexNumbers bins(size);
      RealFft(x, bins, window);
      CompleteSpectrum(size, bins);
      for (const auto& [bin, value] : expected) {
        ASSERT_LT(std::abs(std::complex<double>(bins.real[bin], bins.imaginary[bin]) - value),
                  1e-6 * std::sqrt(size))
            << bin << " of " << size;
      }
      ComplexNumbers back(size);
      InverseFft(size, bins, back);
      for (size_t i = 0; i < size; ++i) {
        ASSERT_LT(std::hypot(back.real[i] / size - windowed[i], back.imaginary[i] / size), 1e-6)
            << i << " of " << size;
      }
    });
  }
}

TEST(BandedMatrixTest, MultipliesAsADenseOneOnEveryInstructionSet) {
  Random random(1);
  for (const size_t cols : {1, 16, 37}) {
    Matrix dense(2 * cols + 20, cols);
    std::vector<BandedMatrix::Column> columns(cols);
    for (size_t col = 0; col < cols; ++col) {
      columns[col] = {2 * col + random.Below(5), std::vector<float>(random.Below(15))};
      random.FillNormal(1, columns[col].weights);
      for (size_t i = 0; i < columns[col].weights.size(); ++i)
        dense(columns[col].first_row + i, col) = columns[col].weights[i];
    }
    const Matrix inputs = RandomMatrix(23, dense.rows(), cols);
    const Matrix expected = Multiply(Plain(inputs), Plain(dense));
    OnEveryTarget([&] {
      std::vector<float> product(expected.values().size());
      BandedMatrix(columns).Apply(inputs, product);
      for (size_t i = 0; i < product.size(); ++i)
        ASSERT_NEAR(product[i], expected.values()[i], 1e-5) << i;
    });
  }
}

TEST(FixedPointTest, AProductIsCloseToThatInFloatsOnEveryInstructionSet) {
  for (const auto [rows, size, cols] :
       std::vector<std::array<size_t, 3>>{{1, 1, 1}, {15, 25, 16}, {9, 7, 100}, {23, 1383, 47}}) {
    Matrix a = RandomMatrix(rows, size, 1);
    Matrix b = RandomMatrix(cols, size, 2);
    // Neither a vector's level nor its shape matters, and the largest sum there can be fits.
    Scale(1e-6F, a.row(0));
    std::ranges::fill(a.row(rows / 2), 0);
    std::ranges::fill(a.row(rows - 1), -3e5F);
    std::ranges::fill(b.row(0), -2);
    const Matrix expected = Multiply(Plain(a), Transposed(b));
    OnEveryTarget([&, rows = rows, cols = cols] {
      Matrix sums = expected;
      AddProduct(FixedRows(a), FixedColumns(b), sums.values());
      for (size_t i = 0; i < rows * cols; ++i) {
        const auto x = a.row(i / cols);
        const auto y = b.row(i % cols);
        // Equal values are all rounded the same way.
        const float share = i / cols == rows - 1 && i % cols == 0 ? 2e-3F : 1e-4F;
        ASSERT_NEAR(sums.values()[i], 2 * expected.values()[i],
                    share * std::sqrt(Dot(x, x) * Dot(y, y)))
            << i;
      }
    });
  }
}

TEST(HalfTest, FollowsIeee754) {
  EXPECT_EQ(EncodeHalves(std::vector{1.0F, -2.5F}), std::string("\x00\x3C\x00\xC1", 4));
  EXPECT_EQ(DecodeHalves("\x55\x35"), std::vector{0.333251953125F});
}

TEST(HalfTest, EveryNumberSurvivesWidening) {
  for (int bits = 0; bits < 0x10000; ++bits) {
    const std::string half = {static_cast<char>(bits), static_cast<char>(bits >> 8)};
    if ((bits & 0x7FFF) > 0x7C00) {
      ASSERT_TRUE(std::isnan(DecodeHalves(half)[0]));
    } else {
      ASSERT_EQ(EncodeHalves(DecodeHalves(half)), half) << bits;
    }
  }
}

TEST(MelTest, MatchesAPlainFilterBank) {
  const Samples x = Noise(2, 0.1);
  const Matrix spectrogram = MelSpectrogram({.sample_rate_hz = kSampleRateHz}).Compute(x);
  ASSERT_EQ(spectrogram.rows(), 3);
  std::vector<float> frame(x.begin() + 512, x.begin() + 1536);
  for (size_t i = 0; i < 1024; ++i) frame[i] *= std::pow(std::sin(std::numbers::pi * i / 1024), 2);
  const auto edge_hz = [](int i) { return 830 * std::pow(7554.0 / 830, i / 41.0) - 700; };
  for (const int band : {0, 17, 39}) {
    double weighted = 0;
    double weights = 0;
    for (size_t bin = 0; bin <= 512; ++bin) {
      const double hz = bin * 22050.0 / 1024;
      const double weight =
          std::fmin((hz - edge_hz(band)) / (edge_hz(band + 1) - edge_hz(band)),
                    (edge_hz(band + 2) - hz) / (edge_hz(band + 2) - edge_hz(band + 1)));
      if (weight <= 0) continue;
      weighted += weight * std::abs(PlainFourier(frame, bin));
      weights += weight;
    }
    EXPECT_NEAR(spectrogram(1, band), std::log(weighted / weights + 0.003), 1e-4);
  }
}

TEST(MelTest, TheShortestSoundHoldsOneBlock) {
  const Matrix spectrogram = MelSpectrogram({}).Compute(Noise(3, kMinSoundSamples, 1));
  EXPECT_EQ(Blocks(spectrogram, 39, 8).rows, 1);
}

TEST(WhiteningTest, GivesUnitCovariance) {
  Matrix data = Multiply(Plain(RandomMatrix(4000, 12, 4)), Plain(RandomMatrix(12, 12, 5)));
  AddToRows(std::vector<float>(12, 100), 1, data);
  CovarianceSum sum;
  sum.Add(data.view().Rows(0, 10));
  sum.Add(data.view().Rows(10, 4000));
  const Matrix white = Must(FitWhitening(sum, 6)).ToColumns(data);
  for (size_t a = 0; a < 6; ++a) {
    for (size_t b = 0; b < 6; ++b) {
      EXPECT_NEAR(Dot(white.row(a), white.row(b)) / 4000, a == b ? 1 : 0, 1e-3);
    }
  }
}

TEST(WhiteningTest, RefusesDataOfTooLowARank) {
  CovarianceSum sum;
  sum.Add(RandomMatrix(4, 12, 6));
  EXPECT_TRUE(Fails(FitWhitening(sum, 6), absl::StatusCode::kFailedPrecondition, "too little"));
}

}  // namespace
}  // namespace akin
