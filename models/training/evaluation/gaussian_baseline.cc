#include "models/training/evaluation/gaussian_baseline.h"

#include "models/features/mel.h"
#include "models/math/eigenvectors.h"
#include "models/math/kernels.h"

namespace akin {
namespace {

constexpr size_t kCoefficients = 20;
// Keeps the covariance of a steady tone invertible.
constexpr float kVarianceFloor = 1e-4F;

}  // namespace

MfccGaussian MfccGaussian::Fit(const Sound& sound) {
  static const MelSpectrogram mel(
      {.sample_rate_hz = kSampleRateHz, .low_hz = 20, .high_hz = 11025});
  CovarianceSum frames;
  for (const std::vector<float>& excerpt : sound.excerpts) {
    frames.Add(Cepstra(mel.Compute(excerpt), kCoefficients));
  }
  MfccGaussian gaussian{frames.Mean(), frames.Covariance(), {}};
  for (size_t c = 0; c < kCoefficients; ++c) gaussian.covariance(c, c) += kVarianceFloor;
  gaussian.precision = MapEigenvalues(gaussian.covariance, [](float value) { return 1 / value; });
  return gaussian;
}

float SymmetricDivergence(const MfccGaussian& a, const MfccGaussian& b) {
  std::vector<float> gap = a.mean;
  AddScaled(b.mean, -1, gap);
  float sum = Dot(a.covariance.values(), b.precision.values()) +
              Dot(b.covariance.values(), a.precision.values());
  for (size_t r = 0; r < gap.size(); ++r) {
    sum += gap[r] * (Dot(a.precision.row(r), gap) + Dot(b.precision.row(r), gap));
  }
  return sum / 2 - gap.size();
}

}  // namespace akin
