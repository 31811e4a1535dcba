#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "common/parallel.h"
#include "common/status.h"
#include "models/sound/sound.h"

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
  // The opening of each file, by RecordingKey.
  std::map<uint64_t, std::string> openings;

  void ToProto(const std::vector<std::filesystem::path>& paths, v1::Provenance& proto) const;
};

// The audio files under `paths`, in an order that depends on the seed. Fails if there are paths but
// no files.
absl::StatusOr<std::vector<std::filesystem::path>> FindCorpus(
    const std::vector<std::filesystem::path>& paths, uint64_t seed);

struct HeardClips {
  SourceInfo info;
  std::vector<Sound> clips;  // At least one.
};
absl::StatusOr<HeardClips> HearClips(const std::filesystem::path& path, size_t most);

struct ReadFileResult {
  std::string audio_hash;
  double seconds = 0;
  // Keeps what was read. These steps run one at a time, in the order of the files.
  std::function<void()> store;
  // From OpeningOf.
  std::string opening;
};

// Calls `read` with the number of each file, on any thread, until there are `max_hours` of audio,
// and adds to `summary`. Shows progress, and names and skips a file that fails. Fails when all do.
absl::Status ReadFiles(const std::string& label, const std::vector<std::filesystem::path>& files,
                       double max_hours, ThreadPool& pool,
                       const std::function<absl::StatusOr<ReadFileResult>(size_t)>& read,
                       CorpusSummary& summary);

// Turns the clips of one file into a trainer's features, and returns the step that stores them.
using ClipConsumer = std::function<std::function<void()>(const HeardClips&)>;

// All of the above together. Copies of the same audio are stored once.
absl::StatusOr<CorpusSummary> ReadCorpus(const CorpusOptions& options, uint64_t seed,
                                         ThreadPool& pool, const ClipConsumer& consume);

double SecondsOf(const Sound& sound);

// The fingerprint of its first seconds, by which a model knows a copy of a file that it heard.
std::string OpeningOf(const Sound& sound);

}  // namespace akin
