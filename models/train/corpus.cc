#include "models/train/corpus.h"

#include <algorithm>
#include <set>

#include "akin/v1/model.pb.h"
#include "common/audio_files.h"
#include "common/files.h"
#include "common/progress_bar.h"
#include "common/text.h"
#include "models/audio/decode.h"
#include "models/format/model_file.h"
#include "models/math/random.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

constexpr double kClipSeconds = 30;
constexpr size_t kFilesPerRoundAndThread = 16;

std::vector<TimeRange> SpreadClips(double duration_seconds, size_t most) {
  const size_t count = std::min(most, static_cast<size_t>(duration_seconds / kClipSeconds));
  if (count <= 1 && duration_seconds < 2 * kClipSeconds) return {TimeRange()};
  std::vector<TimeRange> clips;
  for (size_t i = 0; i < count; ++i) {
    const double middle = duration_seconds * (i + 0.5) / count;
    clips.push_back({middle - kClipSeconds / 2, middle + kClipSeconds / 2});
  }
  return clips;
}

struct HeardFile {
  std::string audio_hash;
  double seconds = 0;
  std::function<void()> store;
};

absl::StatusOr<HeardFile> Hear(const fs::path& path, size_t clips_per_file,
                               const ClipConsumer& consume) {
  AKIN_ASSIGN_OR_RETURN(const UniqueFd file, OpenForReading(path));
  SourceInfo info;
  std::vector<Sound> clips;
  absl::Status last_failure;
  const auto choose = [&](const SourceInfo& found) {
    info = found;
    return SpreadClips(info.duration_seconds, clips_per_file);
  };
  const auto hear = [&](size_t /*index*/, absl::StatusOr<Sound> sound) {
    if (sound.ok()) {
      clips.push_back(*std::move(sound));
    } else {
      last_failure = sound.status();
    }
    return absl::OkStatus();
  };
  AKIN_RETURN_IF_ERROR(DecodeAudio(file.get(), {choose, hear}));
  if (clips.empty()) return last_failure;
  HeardFile heard{info.audio_hash, 0, {}};
  for (const Sound& clip : clips) heard.seconds += SecondsOf(clip);
  heard.store = consume(info, std::move(clips));
  return heard;
}

}  // namespace

void CorpusSummary::ToProto(const std::vector<fs::path>& paths, v1::Provenance& proto) const {
  proto.set_trainer_version(AKIN_VERSION);
  for (const fs::path& path : paths) {
    proto.add_sources(ToValidUtf8((path / "").parent_path().filename().string()));
  }
  proto.set_file_count(proto.file_count() + file_count);
  proto.set_audio_seconds(proto.audio_seconds() + audio_seconds);
}

double SecondsOf(const Sound& sound) {
  double samples = 0;
  for (const std::vector<float>& excerpt : sound.excerpts) samples += excerpt.size();
  return samples / kSampleRateHz;
}

absl::StatusOr<CorpusSummary> ReadCorpus(const CorpusOptions& options, uint64_t seed,
                                         ThreadPool& pool, const ClipConsumer& consume) {
  ProgressBar progress("reading audio", 0);
  const auto skip = [&](const fs::path& path, const absl::Status& cause) {
    progress.Print(absl::StrCat("skipped ", path.string(), ": ", cause.message()));
  };
  AKIN_ASSIGN_OR_RETURN(std::vector<fs::path> files, FindAudioFiles(options.paths, skip));
  Random(seed).Shuffle(files);
  progress.AddToTotal(files.size());

  CorpusSummary summary;
  std::set<std::string> audio_hashes;
  const auto is_full = [&] { return summary.audio_seconds >= options.max_hours * 3600; };
  const size_t round_size = kFilesPerRoundAndThread * pool.size();
  for (size_t first = 0; first < files.size() && !is_full(); first += round_size) {
    std::vector<absl::StatusOr<HeardFile>> round(std::min(round_size, files.size() - first));
    pool.ForEach(round.size(), [&](size_t i) {
      round[i] = Hear(files[first + i], options.clips_per_file, consume);
      progress.Advance();
    });
    for (size_t i = 0; i < round.size() && !is_full(); ++i) {
      if (!round[i].ok()) {
        skip(files[first + i], round[i].status());
      } else if (audio_hashes.insert(round[i]->audio_hash).second) {
        round[i]->store();
        ++summary.file_count;
        summary.audio_seconds += round[i]->seconds;
        summary.digest = Digest(summary.digest + round[i]->audio_hash);
      }
    }
  }
  if (summary.file_count == 0) return FailedPrecondition("found no audio that can be read");
  progress.Print(absl::StrCat("heard ", FormatDuration(summary.audio_seconds), " of ",
                              summary.file_count, " files"));
  return summary;
}

}  // namespace akin
