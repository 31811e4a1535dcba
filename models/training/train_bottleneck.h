#pragma once

#include <filesystem>
#include <vector>

#include "models/training/genre/genre_data.h"
#include "models/training/genre/settings.h"

namespace akin {

struct BottleneckJob {
  // Labels files, or folders of genre folders.
  std::vector<std::filesystem::path> labelled;
  // Otherwise rows marked `test` are left out, and so are rows without a split beside some with
  // one.
  bool all_rows = false;
  // An empty cache means the output's name with ".work" appended.
  GenreDataOptions data;
  GenreSettings settings;
  int threads = AvailableCores();
  std::filesystem::path output;
  // An HTML file for the learning curves; empty for none.
  std::filesystem::path report;
};

// Runs every stage and writes the model. Features and checkpoints stay in the cache, so the same
// job goes on where it was stopped.
absl::Status TrainBottleneck(BottleneckJob job);

// Refuses settings that need unlabelled music when there is none.
absl::Status CheckUnlabelled(const GenreDataOptions& data, const GenreSettings& settings);

}  // namespace akin
