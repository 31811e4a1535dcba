#pragma once

#include <cmath>
#include <filesystem>
#include <map>
#include <vector>

#include "common/status.h"
#include "models/math/matrix.h"

namespace akin {

// What some model heard in one file: a vector for each of some stretches.
struct TimedVectors {
  struct Stretch {
    double start_seconds = 0;
    double end_seconds = INFINITY;
  };
  std::vector<Stretch> stretches;
  Matrix vectors;
};

// By canonical path. All vectors have one size.
using OutsideVectors = std::map<std::filesystem::path, TimedVectors>;

// Each NAME.npy with the table NAME.rows.csv, whose rows say in turn what the array's rows
// describe: `path`, and unless it is the whole file, `start_seconds` and `end_seconds`.
absl::StatusOr<OutsideVectors> ReadOutsideVectors(const std::vector<std::filesystem::path>& arrays);

}  // namespace akin
