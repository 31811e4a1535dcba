#include "models/training/corpus/corpus.h"

#include <algorithm>
#include <set>

#include "akin/v1/model.pb.h"
#include "common/audio_files.h"
#include "common/files.h"
#include "common/progress_bar.h"
#include "common/text.h"
#include "models/audio/decode.h"
#include "models/audio/take_fingerprint.h"
#include "models/format/model_file.h"
#include "models/math/random.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

constexpr double kClipSeconds = 30;
constexpr size_t kOpeningSamples = 9 * kSampleRateHz;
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

}  // namespace

void CorpusSummary::ToProto(const std::vector<fs::path>& paths, v1::Provenance& proto) const {
  proto.set_trainer_version(AKIN_VERSION);
  for (const fs::path& path : paths) {
    const fs::path real = RealPath(path);
    const fs::path known_as = real.filename() == "labels.csv" ? real.parent_path() : real;
    proto.add_sources(ToValidUtf8(known_as.filename().string()));
  }
  proto.set_file_count(file_count);
  proto.set_audio_seconds(audio_seconds);
  for (const auto& [key, opening] : openings) {
    v1::Provenance::Recording& recording = *proto.add_recordings();
    recording.set_key(key);
    recording.set_fingerprint(opening);
  }
}

std::string OpeningOf(const Sound& sound) {
  const std::vector<float>& samples = sound.excerpts.front();
  const auto end = samples.begin() + std::min(samples.size(), kOpeningSamples);
  return TakeFingerprint({{{samples.begin(), end}}}).bytes();
}

double SecondsOf(const Sound& sound) {
  double samples = 0;
  for (const std::vector<float>& excerpt : sound.excerpts) samples += excerpt.size();
  return samples / kSampleRateHz;
}

absl::StatusOr<std::vector<fs::path>> FindCorpus(const std::vector<fs::path>& paths,
                                                 uint64_t seed) {
  const auto skip = [](const fs::path& path, const absl::Status& cause) {
    Remark(absl::StrCat("skipped ", path.string(), ": ", cause.message()));
  };
  AKIN_ASSIGN_OR_RETURN(std::vector<fs::path> files, FindAudioFiles(paths, skip));
  if (files.empty() && !paths.empty())
    return NotFound("no audio files in ", paths.front().string());
  Random(seed).Shuffle(files);
  return files;
}

absl::StatusOr<HeardClips> HearClips(const fs::path& path, size_t most) {
  AKIN_ASSIGN_OR_RETURN(const UniqueFd file, OpenForReading(path));
  HeardClips heard;
  absl::Status last_failure;
  const auto choose = [&](const SourceInfo& info) {
    heard.info = info;
    return SpreadClips(info.duration_seconds, most);
  };
  const auto hear = [&](size_t /*index*/, absl::StatusOr<Sounds> sounds) {
    if (sounds.ok()) {
      heard.clips.push_back(std::move(sounds->at(Excerpting())));
    } else {
      last_failure = sounds.status();
    }
    return absl::OkStatus();
  };
  AKIN_RETURN_IF_ERROR(DecodeAudio(file.get(), {choose, hear}));
  if (heard.clips.empty()) return last_failure;
  return heard;
}

absl::Status ReadFiles(const std::string& label, const std::vector<fs::path>& files,
                       double max_hours, ThreadPool& pool,
                       const std::function<absl::StatusOr<ReadFileResult>(size_t)>& read,
                       CorpusSummary& summary) {
  if (files.empty()) return absl::OkStatus();
  ProgressBar progress("reading " + label, files.size());
  size_t count = 0;
  double seconds = 0;
  const size_t round_size = kFilesPerRoundAndThread * pool.size();
  for (size_t first = 0; first < files.size() && seconds < max_hours * 3600; first += round_size) {
    std::vector<absl::StatusOr<ReadFileResult>> round(std::min(round_size, files.size() - first));
    pool.ForEach(round.size(), [&](size_t i) {
      round[i] = read(first + i);
      progress.Advance();
    });
    for (size_t i = 0; i < round.size() && seconds < max_hours * 3600; ++i) {
      if (!round[i].ok()) {
        progress.Print(
            absl::StrCat("skipped ", files[first + i].string(), ": ", round[i].status().message()));
        continue;
      }
      round[i]->store();
      if (round[i]->seconds > 0) {
        summary.openings[RecordingKey(round[i]->audio_hash, {})] = round[i]->opening;
      }
      ++count;
      seconds += round[i]->seconds;
      summary.digest = Digest(summary.digest + round[i]->audio_hash);
    }
  }
  if (count == 0) return FailedPrecondition("none of the ", label, " can be read");
  progress.Print(absl::StrCat(label, ": ", count, " files, ", FormatDuration(seconds)));
  summary.file_count += count;
  summary.audio_seconds += seconds;
  return absl::OkStatus();
}

absl::StatusOr<CorpusSummary> ReadCorpus(const CorpusOptions& options, uint64_t seed,
                                         ThreadPool& pool, const ClipConsumer& consume) {
  AKIN_ASSIGN_OR_RETURN(const std::vector<fs::path> files, FindCorpus(options.paths, seed));
  std::set<std::string> stored;
  const auto read = [&](size_t i) -> absl::StatusOr<ReadFileResult> {
    AKIN_ASSIGN_OR_RETURN(const HeardClips heard, HearClips(files[i], options.clips_per_file));
    ReadFileResult result{heard.info.audio_hash, 0, {}, OpeningOf(heard.clips.front())};
    for (const Sound& clip : heard.clips) result.seconds += SecondsOf(clip);
    result.store = [&stored, hash = result.audio_hash, store = consume(heard)] {
      if (stored.insert(hash).second) store();
    };
    return result;
  };
  CorpusSummary summary;
  AKIN_RETURN_IF_ERROR(ReadFiles("music", files, options.max_hours, pool, read, summary));
  return summary;
}

}  // namespace akin
