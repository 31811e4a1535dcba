#pragma once

#include <limits>

namespace akin {

// A stretch of a file. The default is all of it.
struct TimeRange {
  double start_seconds = 0;
  double end_seconds = std::numeric_limits<double>::infinity();

  bool operator==(const TimeRange&) const = default;
};

}  // namespace akin
