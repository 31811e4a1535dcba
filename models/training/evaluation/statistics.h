#pragma once

#include <span>
#include <vector>

namespace akin {

// A mean with its 95% confidence interval.
struct Estimate {
  double mean = 0;
  double low = 0;
  double high = 0;
};

// The percentile bootstrap over `values`, one a clip, with a fixed seed. Zeros for no values.
Estimate BootstrapMean(std::span<const double> values);

// Counts of true class (row) against answer (column).
using Confusion = std::vector<std::vector<size_t>>;

struct Forecast {
  double confidence;
  bool was_right;
};

// The expected calibration error: over ten equal bands of confidence, the mean gap between
// confidence and accuracy.
double CalibrationError(std::span<const Forecast> forecasts);

}  // namespace akin
