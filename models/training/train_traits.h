#pragma once

#include <filesystem>
#include <vector>

#include "common/parallel.h"
#include "common/status.h"

namespace akin {

struct TraitsJob {
  std::vector<std::filesystem::path> tables;
  // The default model whose encoder it takes. If empty, that is the shipped one, and the shipped
  // traits model keeps the traits that the tables lack.
  std::filesystem::path start;
  uint64_t seed = 1;
  int threads = AvailableCores();
  std::filesystem::path output;
};

// Learns tempo, key and mood, writes the model, and prints its scores on the rows marked `test`.
absl::Status TrainTraits(const TraitsJob& job);

}  // namespace akin
