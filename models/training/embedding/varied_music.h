#pragma once

#include <filesystem>
#include <vector>

#include "common/parallel.h"
#include "common/status.h"

namespace akin {

struct VaryJob {
  // Folders, files or labels tables. Of a table with splits, only the training rows are heard.
  std::vector<std::filesystem::path> sources;
  std::filesystem::path output_folder;
  // From a file of 30 s. The count grows with the square root of the length.
  double clips_per_file = 8;
  uint64_t seed = 1;
  int threads = AvailableCores();
};

// Writes new music for a teacher to label: clips of 9 s at another speed and pitch, with another
// tone, and mixed with each other, as 16 kHz WAV files. A few are noises and tones instead.
absl::Status WriteVariedMusic(const VaryJob& job);

}  // namespace akin
