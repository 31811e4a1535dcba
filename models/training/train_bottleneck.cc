#include "models/training/train_bottleneck.h"

#include "akin/v1/model.pb.h"
#include "common/text.h"
#include "models/analysis/sound_steps.h"
#include "models/features/spectra.h"
#include "models/format/model_file.h"
#include "models/training/corpus/fit_space.h"
#include "models/training/corpus/listed_files.h"
#include "models/training/files/sealed_files.h"
#include "models/training/genre/pipeline.h"
#include "models/training/reports/html_report.h"

namespace akin {
namespace {

// One to learn from and one to calibrate on.
constexpr size_t kMinFilesPerGenre = 2;
constexpr size_t kMaxCalibrationClips = 2000;

DescriptorSpace FitSpace(const GenreClassifier& classifier, const GenreData& data,
                         ThreadPool& pool) {
  std::vector<Clip> clips = data.unlabelled;
  for (const GenreItem& item : data.labelled) clips.push_back(item.clips.front());
  Random(0).Shuffle(clips);
  Matrix descriptors(std::min(clips.size(), kMaxCalibrationClips),
                     classifier.extractor.output_count());
  pool.ForEach(descriptors.rows(), [&](size_t i) {
    std::ranges::copy(BottleneckDescriptor(classifier.Features(data.store.Read(clips[i].frames))),
                      descriptors.row(i).begin());
  });
  return FitSpace(Metric::kCosine, descriptors);
}

}  // namespace

absl::Status CheckUnlabelled(const GenreDataOptions& data, const GenreSettings& settings) {
  if (settings.unlabelled_share < 1 || !data.unlabelled.paths.empty()) return absl::OkStatus();
  return InvalidArgument(
      "these settings train the extractor on unlabelled music alone; name some "
      "with --unlabelled");
}

absl::Status TrainBottleneck(BottleneckJob job) {
  AKIN_RETURN_IF_ERROR(CheckUnlabelled(job.data, job.settings));
  AKIN_ASSIGN_OR_RETURN(Dataset dataset, Dataset::Read(job.labelled));
  const size_t left_out = std::erase_if(dataset.files, [&](const LabelledFile& file) {
    return !job.all_rows && (file.split == Split::kTest || file.is_repeat);
  });
  RemarkOnRowsLeftOut(left_out);
  AKIN_RETURN_IF_ERROR(CheckGenreSizes(ToFoldItems(dataset), dataset.genres, kMinFilesPerGenre, 1));
  AKIN_RETURN_IF_ERROR(CreateFolders(job.output.parent_path()));
  AKIN_RETURN_IF_ERROR(CreateFolders(job.report.parent_path()));
  if (job.data.cache.empty()) job.data.cache = job.output.string() + ".work";

  ThreadPool pool(job.threads);
  AKIN_ASSIGN_OR_RETURN(const GenreData data, GenreData::Load(dataset, job.data, pool));
  Items items;
  for (const GenreItem& item : data.labelled) items.push_back(&item);
  AKIN_RETURN_IF_ERROR(CheckGenreSizes(ToFoldItems(items), data.genres, kMinFilesPerGenre, 1));
  Findings findings{"Training of " + job.output.filename().string(), {}, {}, {}};
  AKIN_ASSIGN_OR_RETURN(
      const GenreClassifier classifier,
      TrainCalibrated({data, job.settings, pool, job.data.cache, &findings.curves}, items, true,
                      ""));

  v1::Model model;
  StateExcerpting(kBriefExcerpting, model);
  std::vector<std::filesystem::path> sources = job.labelled;
  for (const auto* more : {&job.data.unlabelled.paths, &job.data.not_music}) {
    sources.insert(sources.end(), more->begin(), more->end());
  }
  data.summary.ToProto(sources, *model.mutable_provenance());
  model.mutable_provenance()->set_settings(absl::StrCat(
      job.settings.ToString(), " --variations ", job.data.variations, " --band-limit ",
      job.data.band_limit_hz, " --clips-per-file ", job.data.unlabelled.clips_per_file,
      " --max-hours ", job.data.unlabelled.max_hours, job.all_rows ? " --all-rows" : ""));
  v1::BottleneckModel& stored = *model.mutable_bottleneck();
  stored.mutable_features()->set_band_limit_hz(job.data.band_limit_hz);
  stored.mutable_features()->set_statistics_version(kStatisticsVersion);
  classifier.ToProto(stored);
  FitSpace(classifier, data, pool).ToProto(*stored.mutable_space());
  AKIN_RETURN_IF_ERROR(WriteSealed(job.output, model));
  return job.report.empty() ? absl::OkStatus() : WriteHtmlReport(job.report, findings);
}

}  // namespace akin
