#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "common/parallel.h"
#include "common/status.h"
#include "models/audio/sound.h"

namespace akin {
namespace v1 {
class Provenance;
}

// Which part of some unlabelled music a trainer hears.
struct CorpusOptions {
  std::vector<std::filesystem::path> paths;
  // Clips of 30 s, spread over each file. The cap keeps long pieces from drowning the rest.
  size_t clips_per_file = 4;
  // Files are taken in a seeded order until there is this much, which bounds memory and time.
  double max_hours = 24;
};

struct CorpusSummary {
  size_t file_count = 0;
  double audio_seconds = 0;
  // Changes when the audio that was heard changes.
  std::string digest;

  void ToProto(const std::vector<std::filesystem::path>& paths, v1::Provenance& proto) const;
};

// Turns the clips of one file into a trainer's features, on any thread, and returns the step that
// stores them. Those steps run one at a time, in an order that depends only on corpus and seed.
using ClipConsumer =
    std::function<std::function<void()>(const SourceInfo& info, std::vector<Sound> clips)>;

// Shows progress, and names and skips each file that cannot be heard. Fails when none can.
absl::StatusOr<CorpusSummary> ReadCorpus(const CorpusOptions& options, uint64_t seed,
                                         ThreadPool& pool, const ClipConsumer& consume);

double SecondsOf(const Sound& sound);

}  // namespace akin
