#include "models/training/embedding/varied_music.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "common/files.h"
#include "common/text.h"
#include "models/audio/conditioning.h"
#include "models/audio/decode.h"
#include "models/math/kernels.h"
#include "models/sound/resampler.h"
#include "models/training/corpus/corpus.h"
#include "models/training/corpus/listed_files.h"
#include "models/training/corpus/not_music.h"
#include "models/training/corpus/variation.h"

namespace akin {
namespace {

constexpr uint32_t kClipRateHz = 16000;
constexpr size_t kClipSamples = 9 * kClipRateHz;
constexpr double kMaxSourceSeconds = 600;
constexpr double kMaxOctaves = 0.36;
constexpr double kMixedShare = 0.35;
constexpr double kNoiseShare = 0.015;
// Clips that are kept to mix with later ones.
constexpr size_t kPartnerCount = 512;

using Samples = std::vector<float>;

float LevelOf(const Samples& samples) { return std::sqrt(Dot(samples, samples) / samples.size()); }

// From anywhere in `source`, which is looped if it is too short.
Samples PlayedAtSpeed(const Samples& source, double speed, Random& random) {
  // In steps for which the resampler needs few filters.
  const auto played_hz = static_cast<int>(100 * std::round(speed * kSampleRateHz / 100));
  Samples piece(kClipSamples * played_hz / kClipRateHz + 1);
  const size_t start = random.Below(source.size() - std::min(source.size(), piece.size()) + 1);
  for (size_t i = 0; i < piece.size(); i += source.size()) {
    std::copy_n(&source[start], std::min(source.size(), piece.size() - i), &piece[i]);
  }
  if (random.Chance(0.6)) {
    const float level = LevelOf(piece);
    for (int shelf = 0; shelf < 2; ++shelf) {
      Shelve(100 * std::exp2(random.Between(0, 5.5)), std::exp2(0.7F * random.Normal()), piece);
    }
    Scale(level / (LevelOf(piece) + 1e-9F), piece);
  }
  piece = Resample(piece, played_hz, kClipRateHz);
  piece.resize(kClipSamples);
  return piece;
}

// The level stays, since a teacher may go by it.
void MixIn(const Samples& partner, Random& random, Samples& clip) {
  const float level = LevelOf(clip);
  AddScaled(partner, std::exp2(random.Between(-2.5, 0)) * level / (LevelOf(partner) + 1e-6F), clip);
  Scale(level / (LevelOf(clip) + 1e-9F), clip);
}

std::string AsWav(const Samples& samples) {
  std::string bytes;
  const auto append = [&](uint32_t value, int size) {
    for (int i = 0; i < size; ++i) bytes.push_back(static_cast<char>(value >> (8 * i)));
  };
  bytes += "RIFF";
  append(36 + 2 * samples.size(), 4);
  bytes += "WAVEfmt ";
  append(16, 4);  // The size of what follows: PCM, mono, two rates, and the size of a sample twice.
  append(1, 2);
  append(1, 2);
  append(kClipRateHz, 4);
  append(2 * kClipRateHz, 4);
  append(2, 2);
  append(16, 2);
  bytes += "data";
  append(2 * samples.size(), 4);
  for (const float sample : samples) {
    append(static_cast<int>(32767 * std::clamp(sample, -1.0F, 1.0F)), 2);
  }
  return bytes;
}

std::vector<Samples> ClipsOf(const Samples& source, double clips_per_file, Random& random) {
  // A whole song repeats itself, so it counts for less than its length.
  const double expected = clips_per_file * std::sqrt(source.size() / (30.0 * kSampleRateHz));
  std::vector<Samples> clips(static_cast<size_t>(expected + random.Uniform()));
  for (Samples& clip : clips) {
    const double speed = std::exp2(random.Between(-kMaxOctaves, kMaxOctaves));
    clip = random.Chance(kNoiseShare)
               ? PlayedAtSpeed(GenerateNoiseOrTone(random).excerpts.front(), 1, random)
               : PlayedAtSpeed(source, speed, random);
  }
  std::erase_if(clips, [](const Samples& clip) { return LevelOf(clip) < kSoundLevel / 100; });
  return clips;
}

}  // namespace

absl::Status WriteVariedMusic(const VaryJob& job) {
  AKIN_ASSIGN_OR_RETURN(std::vector<Label> files, ListFiles(job.sources, {}, job.seed));
  std::erase_if(files, [](const Label& file) { return IsHeldOut(file.split); });
  if (files.empty()) return InvalidArgument("no row is for training");
  AKIN_RETURN_IF_ERROR(CreateFolders(job.output_folder));

  std::vector<Samples> partners;
  size_t written = 0;
  absl::Status status;
  const auto path_of = [&](size_t clip) {
    return job.output_folder / absl::StrFormat("%06d.wav", clip);
  };
  const auto write = [&](const Samples& clip) {
    Random random(job.seed, written);
    Samples mixed = clip;
    if (!partners.empty() && random.Chance(kMixedShare)) {
      MixIn(partners[random.Below(partners.size())], random, mixed);
    }
    if (partners.size() < kPartnerCount) partners.emplace_back();
    partners[written % kPartnerCount] = clip;
    status.Update(WriteFileAtomically(path_of(written++), AsWav(mixed)));
  };
  const auto read = [&](size_t i) -> absl::StatusOr<ReadFileResult> {
    AKIN_ASSIGN_OR_RETURN(const RawAudio audio, DecodeRaw(files[i].path, kMaxSourceSeconds));
    if (audio.samples.size() < kMinSoundSamples) return InvalidArgument("too short");
    Random random(job.seed, RecordingKey(audio.info.audio_hash, {}));
    return ReadFileResult{audio.info.audio_hash,
                          static_cast<double>(audio.samples.size()) / kSampleRateHz,
                          [&write, clips = ClipsOf(audio.samples, job.clips_per_file, random)] {
                            std::ranges::for_each(clips, write);
                          },
                          ""};
  };
  ThreadPool pool(job.threads);
  CorpusSummary summary;
  AKIN_RETURN_IF_ERROR(ReadFiles("music", PathsOf(files), INFINITY, pool, read, summary));
  // Those of an earlier, larger run may be of files that are held out now.
  std::error_code error;
  for (size_t stale = written; std::filesystem::remove(path_of(stale), error);) ++stale;
  if (status.ok()) Remark("wrote " + Counted(written, "clip"));
  return status;
}

}  // namespace akin
