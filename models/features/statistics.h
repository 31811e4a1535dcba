#pragma once

#include <span>
#include <vector>

#include "models/math/matrix.h"

// Summaries of a whole track. Each takes one matrix an excerpt, with frames as rows, and gives a
// vector whose size does not depend on the track's length.

namespace akin {

using Excerpts = std::span<const Matrix>;

// The mean of each column, then the logarithm of its deviation.
std::vector<float> MeansAndDeviations(Excerpts frames);

// Of a log-mel spectrogram: each band's quantiles, and the matrix logarithms of the covariance of
// the MFCCs and of their changes. In that form, Euclidean distance suits covariances.
std::vector<float> TimbreStatistics(Excerpts mel);

// Of a log-mel spectrogram: how strongly groups of bands fluctuate at each rate, how regular their
// onsets are, and how sudden.
std::vector<float> RhythmStatistics(Excerpts mel);

// Of a magnitude spectrogram with 513 bins at 16 kHz: how peaked each octave is, how long its
// partials last, and which musical intervals sound together and in turn, whatever the key.
std::vector<float> HarmonyStatistics(Excerpts magnitudes);

}  // namespace akin
