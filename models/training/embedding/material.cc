#include "models/training/embedding/material.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_join.h"
#include "common/text.h"
#include "models/audio/conditioning.h"
#include "models/audio/decode.h"
#include "models/format/model_file.h"
#include "models/format/tensor.h"
#include "models/math/kernels.h"
#include "models/training/corpus/feature_cache.h"
#include "models/training/corpus/listed_files.h"
#include "models/training/corpus/variation.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

constexpr double kMaxPieceSeconds = 600;
constexpr size_t kDegradedSamples = 30 * kSampleRateHz;
constexpr size_t kMinFilesOfName = 5;

// Unlike Condition, it cuts nothing, so that the teacher's times still hold.
absl::Status SetLevel(std::vector<float>& samples) {
  AKIN_RETURN_IF_ERROR(Condition({samples}).status());
  const float offset = Sum(samples) / samples.size();
  for (float& sample : samples) sample -= offset;
  Scale(kSoundLevel / std::sqrt(Dot(samples, samples) / samples.size()), samples);
  return absl::OkStatus();
}

absl::Status HearPiece(const fs::path& path, const MelSpectrogram& mel, bool is_music,
                       v1::CachedFeatures& features) {
  AKIN_ASSIGN_OR_RETURN(RawAudio audio, DecodeRaw(path, kMaxPieceSeconds));
  AKIN_RETURN_IF_ERROR(SetLevel(audio.samples));
  features.set_audio_hash(audio.info.audio_hash);
  features.set_artist(FoldArtist(audio.info.tags[kArtist].text));
  features.set_seconds(static_cast<double>(audio.samples.size()) / kSampleRateHz);
  const auto add_view = [&](std::span<const float> samples) {
    WriteTensor(mel.LinearBands(samples), Precision::kHalf,
                *features.add_clips()->mutable_frames());
  };
  add_view(audio.samples);
  if (!is_music) return absl::OkStatus();

  constexpr std::array<std::pair<int, int>, 5> kRatesAndBits = {
      {{8000, 16'000}, {16000, 24'000}, {16000, 24'000}, {22050, 32'000}, {22050, 48'000}}};
  Random random(RecordingKey(audio.info.audio_hash, {}));
  const auto [rate_hz, bits_per_second] = kRatesAndBits.at(random.Below(kRatesAndBits.size()));
  audio.samples.resize(std::min(audio.samples.size(), kDegradedSamples));
  add_view(ThroughMp3(audio.samples, rate_hz, bits_per_second));
  AKIN_ASSIGN_OR_RETURN(const Recording recording, DecodeFile(path));
  features.set_fingerprint(OpeningOf(recording.sound));
  return absl::OkStatus();
}

absl::StatusOr<std::vector<std::string>> VocabularyOf(const std::vector<Label>& files,
                                                      const std::string& column) {
  std::map<std::string, size_t> counts;
  for (const Label& file : files) {
    for (const std::string& name : NamesIn(file.cells.at(column))) ++counts[name];
  }
  std::vector<std::string> names;
  for (const auto& [name, count] : counts) {
    if (count >= kMinFilesOfName) names.push_back(name);
  }
  if (names.size() < counts.size()) {
    Remark(absl::StrCat(column, ": leaving out ", Counted(counts.size() - names.size(), "name"),
                        " of fewer than ", kMinFilesOfName, " files"));
  }
  if (names.size() >= 2) return names;
  return InvalidArgument("to learn the column ", column, ", two of its names must have ",
                         kMinFilesOfName, " training files each");
}

std::vector<size_t> NumbersOf(const std::string& cell, const std::vector<std::string>& vocabulary) {
  std::vector<size_t> numbers;
  for (const std::string& name : NamesIn(cell)) {
    const auto place = std::ranges::lower_bound(vocabulary, name);
    if (place != vocabulary.end() && *place == name) numbers.push_back(place - vocabulary.begin());
  }
  return numbers;
}

}  // namespace

absl::StatusOr<Material> Material::Load(const MaterialFiles& listed, const MaterialOptions& options,
                                        const MelSpectrogram& mel, OutsideVectors teacher,
                                        ThreadPool& pool) {
  const std::vector<std::string>& columns = options.label_columns;
  if (listed.music.empty()) return InvalidArgument("no row is for training");
  if (!teacher.empty() && std::ranges::none_of(listed.music, [&](const Label& file) {
        return teacher.contains(file.path);
      })) {
    return InvalidArgument("the teacher's table names none of the music's files");
  }
  AKIN_RETURN_IF_ERROR(CreateFolders(options.cache));
  AKIN_ASSIGN_OR_RETURN(FeatureStore store, FeatureStore::Create(options.cache));
  Material material{mel.settings(), std::move(store), {}, {}, {}, {}, {}};
  for (const std::string& column : columns) {
    AKIN_ASSIGN_OR_RETURN(material.vocabularies.emplace_back(), VocabularyOf(listed.music, column));
  }

  v1::MelSettings settings;
  mel.settings().ToProto(settings);
  std::set<std::string> stored_audio;
  std::string digest;
  const auto keep = [&](const Label& file, const v1::CachedFeatures& features,
                        std::vector<Piece>& pieces) {
    if (!stored_audio.insert(features.audio_hash()).second) return;
    Piece& piece = pieces.emplace_back();
    piece.path = file.path;
    for (const auto& view : features.clips())
      piece.views.push_back(material.store.Add(view.frames()));
    piece.taught = std::move(teacher[file.path]);
    piece.artist = FoldArtist(file.tags[kArtist].text);
    if (piece.artist.empty()) piece.artist = features.artist();
    if (piece.artist.empty()) piece.artist = features.audio_hash();
    const std::span<const float> taught = piece.taught.vectors.values();
    absl::StrAppend(&digest, features.audio_hash(), piece.artist,
                    Digest({reinterpret_cast<const char*>(taught.data()), taught.size_bytes()}));
    for (size_t c = 0; c < columns.size(); ++c) {
      piece.labels.push_back(NumbersOf(file.cells.at(columns[c]), material.vocabularies[c]));
      absl::StrAppend(&digest, ";", absl::StrJoin(piece.labels.back(), ","));
    }
  };
  const auto read_all = [&](const std::string& name, const std::vector<Label>& files,
                            std::vector<Piece>& pieces, CorpusSummary& summary) {
    const bool is_music = &files != &listed.varied;
    const auto read = [&](size_t i) {
      const std::string key =
          absl::StrCat(settings.SerializeAsString(), CacheKeyOf(files[i].path), " ", is_music);
      const auto hear = [&](v1::CachedFeatures& features) {
        return HearPiece(files[i].path, mel, is_music, features);
      };
      // Varied clips are WAV, which is as quick to read as the cache.
      return Keeping(Cached(is_music ? options.cache : "", key, hear),
                     [&, i](const v1::CachedFeatures& heard) { keep(files[i], heard, pieces); });
    };
    return ReadFiles(name, PathsOf(files), options.max_hours, pool, read, summary);
  };
  CorpusSummary unlisted;
  AKIN_RETURN_IF_ERROR(read_all("music", listed.music, material.music, material.summary));
  AKIN_RETURN_IF_ERROR(read_all("other sounds", listed.varied, material.varied, unlisted));
  material.summary.digest = Digest(digest);
  AKIN_RETURN_IF_ERROR(read_all("validation music", listed.valid, material.valid, unlisted));
  AKIN_RETURN_IF_ERROR(material.store.Finish());
  return material;
}

Matrix Material::LogBands(const FeatureStore::Handle& view) const {
  Matrix bands = store.Read(view);
  LogMagnitude(mel.floor, bands.values());
  return bands;
}

Matrix Material::Features(const Encoder& encoder, const FeatureStore::Handle& view) const {
  const Matrix bands = LogBands(view);
  return encoder.Features({&bands, 1});
}

}  // namespace akin
