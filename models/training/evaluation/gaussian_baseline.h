#pragma once

#include <vector>

#include "models/math/matrix.h"
#include "models/sound/sound.h"

namespace akin {

// The MVG-MFCC baseline of Mandel and Ellis (2005): one Gaussian over a track's first 20 MFCCs.
struct MfccGaussian {
  std::vector<float> mean;
  Matrix covariance;
  Matrix precision;

  static MfccGaussian Fit(const Sound& sound);
};

// The Kullback-Leibler divergences of both directions, added.
float SymmetricDivergence(const MfccGaussian& a, const MfccGaussian& b);

}  // namespace akin
