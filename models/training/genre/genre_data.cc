#include "models/training/genre/genre_data.h"

#include <set>

#include "akin/v1/model.pb.h"
#include "akin/v1/training.pb.h"
#include "common/text.h"
#include "models/audio/decode.h"
#include "models/features/spectra.h"
#include "models/format/tensor.h"
#include "models/training/corpus/feature_cache.h"
#include "models/training/corpus/not_music.h"
#include "models/training/corpus/variation.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

constexpr double kSpeedChange = 0.06;
constexpr double kSegmentSamples = 10 * kSampleRateHz;

// Of each stretch of about ten seconds, at half overlap. `spectra` are those of `sound`.
std::vector<TrackStatistics> SegmentStatistics(const Sound& sound, Spectra& spectra,
                                               const Scattering& scattering) {
  const Spectra::FourierFrames fourier = spectra.StandardFourier();
  std::vector<TrackStatistics> segments;
  for (size_t e = 0; e < sound.excerpts.size(); ++e) {
    const double share = std::min(1.0, kSegmentSamples / sound.excerpts[e].size());
    const auto count = static_cast<size_t>(2 / share - 0.5);
    for (size_t index = 0; index < count; ++index) {
      const double start = (1 - share) * index / std::max<size_t>(count - 1, 1);
      const auto cut = [&](const std::vector<Matrix>& excerpts) {
        const size_t rows = excerpts[e].rows();
        const auto begin = static_cast<size_t>(start * rows);
        return std::vector{
            Matrix(excerpts[e].view().Rows(begin, begin + static_cast<size_t>(share * rows)))};
      };
      segments.push_back(TrackStatistics::Of(cut(spectra.LogScattering(scattering)),
                                             cut(fourier.bands), cut(fourier.magnitudes)));
    }
  }
  return segments;
}

class Extractor {
 public:
  explicit Extractor(const GenreDataOptions& options)
      : options_(options), scattering_(options.band_limit_hz) {}

  // A whole file with its variations, or with `clips_per_file` above 0, plain clips of it.
  absl::StatusOr<v1::CachedFeatures> OfFile(const fs::path& path, size_t clips_per_file) const {
    const std::string key = absl::StrCat(CacheKeyOf(path), " ", clips_per_file, " ",
                                         clips_per_file == 0 ? options_.variations : 0);
    return Remembered(key, [&](v1::CachedFeatures& features) -> absl::Status {
      if (clips_per_file > 0) {
        AKIN_ASSIGN_OR_RETURN(const HeardClips heard, HearClips(path, clips_per_file));
        features.set_audio_hash(heard.info.audio_hash);
        features.set_fingerprint(OpeningOf(heard.clips.front()));
        for (const Sound& clip : heard.clips) {
          AddClip(clip, features);
          features.set_seconds(features.seconds() + SecondsOf(clip));
        }
        return absl::OkStatus();
      }
      AKIN_ASSIGN_OR_RETURN(const Recording recording, DecodeFile(path));
      features.set_audio_hash(recording.info.audio_hash);
      features.set_artist(FoldArtist(recording.info.tags[kArtist].text));
      features.set_seconds(SecondsOf(recording.sound));
      features.set_fingerprint(OpeningOf(recording.sound));
      Random random(RecordingKey(recording.info.audio_hash, {}));
      AddClip(recording.sound, features);
      for (size_t i = 0; i < options_.variations; ++i) {
        AddClip(Vary(recording.sound, kSpeedChange, random), features);
      }
      return absl::OkStatus();
    });
  }

  absl::StatusOr<v1::CachedFeatures> OfGenerated(size_t number) const {
    return Remembered(absl::StrCat("generated ", number), [&](v1::CachedFeatures& features) {
      Random random(number);
      const Sound sound = GenerateNotMusic(number, random);
      features.set_audio_hash(absl::StrCat(number));
      AddClip(sound, features);
      AddClip(Vary(sound, 0, random), features);
      return absl::OkStatus();
    });
  }

 private:
  absl::StatusOr<v1::CachedFeatures> Remembered(
      const std::string& key,
      const std::function<absl::Status(v1::CachedFeatures&)>& compute) const {
    return Cached(options_.cache, absl::StrCat(scattering_.paths().size(), " ", key), compute);
  }

  void AddClip(const Sound& sound, v1::CachedFeatures& features) const {
    Spectra spectra(sound);
    Matrix statistics(AsRow(spectra.Statistics(scattering_).Joined()));
    for (const TrackStatistics& segment : SegmentStatistics(sound, spectra, scattering_)) {
      statistics.AppendRow(segment.Joined());
    }
    v1::CachedFeatures::Clip& clip = *features.add_clips();
    WriteTensor(JoinRows(spectra.LogScattering(scattering_)), Precision::kHalf,
                *clip.mutable_frames());
    WriteTensor(statistics, Precision::kHalf, *clip.mutable_statistics());
  }

  const GenreDataOptions& options_;
  const Scattering scattering_;
};

std::vector<Clip> Store(const v1::CachedFeatures& features, FeatureStore& store) {
  std::vector<Clip> clips;
  for (const v1::CachedFeatures::Clip& clip : features.clips()) {
    clips.push_back({store.Add(clip.frames()), store.Add(clip.statistics())});
  }
  return clips;
}

}  // namespace

absl::StatusOr<GenreData> GenreData::Load(const Dataset& dataset, const GenreDataOptions& options,
                                          ThreadPool& pool) {
  AKIN_ASSIGN_OR_RETURN(const std::vector<fs::path> unlabelled,
                        FindCorpus(options.unlabelled.paths, 0));
  AKIN_ASSIGN_OR_RETURN(std::vector<fs::path> not_music, FindCorpus(options.not_music, 0));
  AKIN_RETURN_IF_ERROR(CreateFolders(options.cache));
  AKIN_ASSIGN_OR_RETURN(
      FeatureStore store,
      FeatureStore::Create(options.cache.empty() ? fs::temp_directory_path() : options.cache));
  GenreData data{dataset.genres, {}, {}, {}, std::move(store), {}};
  const Extractor extractor(options);

  std::vector<fs::path> labelled;
  for (const LabelledFile& file : dataset.files) labelled.push_back(file.path);
  std::set<std::string> heard_audio;
  const auto read_labelled = [&](size_t i) {
    return Keeping(extractor.OfFile(labelled[i], 0), [&, i](const v1::CachedFeatures& features) {
      const LabelledFile& file = dataset.files[i];
      heard_audio.insert(features.audio_hash());
      data.labelled.push_back({file.genre, file.artist.empty() ? features.artist() : file.artist,
                               features.audio_hash(), file.split, file.is_repeat,
                               Store(features, data.store), file.path});
    });
  };
  AKIN_RETURN_IF_ERROR(
      ReadFiles("labelled music", labelled, INFINITY, pool, read_labelled, data.summary));

  const auto read_unlabelled = [&](size_t i) {
    return Keeping(extractor.OfFile(unlabelled[i], options.unlabelled.clips_per_file),
                   [&](const v1::CachedFeatures& features) {
                     if (!heard_audio.insert(features.audio_hash()).second) return;
                     std::ranges::copy(Store(features, data.store),
                                       std::back_inserter(data.unlabelled));
                   });
  };
  AKIN_RETURN_IF_ERROR(ReadFiles("unlabelled music", unlabelled, options.unlabelled.max_hours, pool,
                                 read_unlabelled, data.summary));

  const size_t recorded_count = not_music.size();
  not_music.resize(options.rejects_not_music ? recorded_count + kNotMusicCount : 0, "generated");
  const auto read_not_music = [&](size_t i) {
    return Keeping(i < recorded_count ? extractor.OfFile(not_music[i], 0)
                                      : extractor.OfGenerated(i - recorded_count),
                   [&](const v1::CachedFeatures& features) {
                     data.not_music.push_back({data.genres.size(),
                                               "",
                                               features.audio_hash(),
                                               Split::kNone,
                                               false,
                                               Store(features, data.store),
                                               {}});
                   });
  };
  AKIN_RETURN_IF_ERROR(
      ReadFiles("other sounds", not_music, INFINITY, pool, read_not_music, data.summary));
  AKIN_RETURN_IF_ERROR(data.store.Finish());
  return data;
}

}  // namespace akin
