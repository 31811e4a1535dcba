#pragma once

#include <filesystem>
#include <vector>

#include "common/parallel.h"
#include "common/status.h"

namespace akin {

struct GenresJob {
  // Labels files, or folders of genre folders. Each is a source, for the calibration.
  std::vector<std::filesystem::path> labelled;
  // Otherwise rows marked `test` are left out, and so are rows without a split beside some with
  // one.
  bool all_rows = false;
  // Recordings, beside the speech and noises that are generated.
  std::vector<std::filesystem::path> not_music;
  // The default model whose encoder it takes; empty for the shipped one.
  std::filesystem::path start;
  // Empty for the output's name with ".work" appended.
  std::filesystem::path cache;
  uint64_t seed = 1;
  int threads = AvailableCores();
  std::filesystem::path output;
};

// Learns genres on an encoder that stays as it is, and writes the model.
absl::Status TrainGenres(GenresJob job);

}  // namespace akin
