#pragma once

#include <filesystem>

#include "models/training/corpus/corpus.h"
#include "models/training/mcrbm/learner.h"

namespace akin {

struct McRbmJob {
  CorpusOptions corpus;
  McRbmShape shape;
  McRbmSchedule schedule;
  size_t epochs = 50;
  int threads = AvailableCores();
  std::filesystem::path output;
};

// Trains a model and writes it to `job.output`. The state is saved beside it, with ".checkpoint"
// appended, after every epoch and every minute; the same job goes on from there, also to more
// epochs. A checkpoint of another job is refused, not overwritten.
absl::Status TrainMcRbm(const McRbmJob& job);

}  // namespace akin
