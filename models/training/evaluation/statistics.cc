#include "models/training/evaluation/statistics.h"

#include <algorithm>
#include <numeric>

#include "models/math/random.h"

namespace akin {

Estimate BootstrapMean(std::span<const double> values) {
  constexpr size_t kResamples = 2000;
  if (values.empty()) return {};
  Random random(0);
  std::vector<double> means(kResamples);
  for (double& mean : means) {
    for (size_t i = 0; i < values.size(); ++i) mean += values[random.Below(values.size())];
    mean /= values.size();
  }
  std::ranges::sort(means);
  return {std::accumulate(values.begin(), values.end(), 0.0) / values.size(),
          means[kResamples / 40], means[kResamples - 1 - kResamples / 40]};
}

double CalibrationError(std::span<const Forecast> forecasts) {
  std::vector<double> gaps(10);
  for (const auto& [confidence, was_right] : forecasts) {
    gaps[std::min<size_t>(10 * confidence, 9)] += confidence - (was_right ? 1 : 0);
  }
  double error = 0;
  for (const double gap : gaps) error += std::abs(gap) / forecasts.size();
  return error;
}

}  // namespace akin
