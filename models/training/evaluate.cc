#include "models/training/evaluate.h"

#include "absl/strings/str_format.h"
#include "common/files.h"
#include "common/text.h"
#include "models/training/corpus/listed_files.h"
#include "models/training/reports/html_report.h"
#include "models/training/reports/report.h"
#include "models/training/train_bottleneck.h"

namespace akin {
namespace {

std::string TitleOf(const EvaluationJob& job) {
  const std::filesystem::path labels = RealPath(job.labels.front());
  return "Evaluation on " + (labels.parent_path().filename() / labels.filename()).string();
}

absl::StatusOr<ModelFiles> ModelsOf(const EvaluationJob& job) {
  return job.models.empty() ? WithShippedModels({}) : ReadModelFiles(job.models);
}

absl::Status WritePredictions(const EvaluationJob& job, const std::vector<FileVerdict>& verdicts) {
  if (job.predictions.empty()) return absl::OkStatus();
  AKIN_RETURN_IF_ERROR(CreateFolders(job.predictions.parent_path()));
  return WriteFileAtomically(job.predictions, ToCsv(verdicts));
}

}  // namespace

absl::Status ScoreSimilarity(const EvaluationJob& job) {
  AKIN_RETURN_IF_ERROR(CreateFolders(job.report.parent_path()));
  AKIN_ASSIGN_OR_RETURN(Dataset dataset, Dataset::Read(job.labels));
  AKIN_ASSIGN_OR_RETURN(const ModelFiles files, ModelsOf(job));
  std::vector<OutsideSystem> outside;
  for (const std::filesystem::path& array : job.vectors) {
    AKIN_ASSIGN_OR_RETURN(OutsideVectors vectors, ReadOutsideVectors({array}));
    outside.push_back({ToValidUtf8(array.filename().string()), std::move(vectors)});
  }
  ThreadPool pool(job.threads);
  AKIN_ASSIGN_OR_RETURN(
      const NeighbourReport report,
      EvaluateNeighbours(std::move(dataset), files, outside, job.neighbours, pool));
  absl::PrintF("%s", job.json ? ToJson(report) : ToText(report));
  return job.report.empty() ? absl::OkStatus()
                            : WriteHtmlReport(job.report, {TitleOf(job), {}, report, {}});
}

absl::Status ScoreClassifier(const EvaluationJob& job) {
  AKIN_ASSIGN_OR_RETURN(std::vector<Label> files, ReadGenreLabels(job.labels));
  std::erase_if(files,
                [&](const Label& file) { return !IsAmong(file.split, job.neighbours.queries); });
  if (files.empty()) return InvalidArgument("no row of the labels is in the chosen split");
  AKIN_ASSIGN_OR_RETURN(const ModelFiles models, ModelsOf(job));
  ThreadPool pool(job.threads);
  AKIN_ASSIGN_OR_RETURN(const ClassifierReport report,
                        EvaluateClassifier(std::move(files), models, pool));
  absl::PrintF("%s", job.json ? ToJson(report) : ToText(report));
  return WritePredictions(job, report.verdicts);
}

absl::Status ScoreGenre(EvaluationJob job) {
  AKIN_RETURN_IF_ERROR(CreateFolders(job.report.parent_path()));
  AKIN_RETURN_IF_ERROR(CheckUnlabelled(job.data, job.settings));
  AKIN_ASSIGN_OR_RETURN(Dataset dataset, Dataset::Read(job.labels));
  ThreadPool pool(job.threads);
  job.genre.shallow_baseline = !job.report.empty();
  AKIN_ASSIGN_OR_RETURN(const GenreReport report,
                        EvaluateGenre(dataset, job.genre, job.data, job.settings, pool));
  absl::PrintF("%s", job.json ? ToJson(report) : ToText(report));
  AKIN_RETURN_IF_ERROR(WritePredictions(job, report.verdicts));
  if (job.report.empty()) return absl::OkStatus();

  AKIN_ASSIGN_OR_RETURN(ModelFiles files, WithShippedModels({}));
  // They may have learnt these very labels.
  files.erase(Role::kBottleneck);
  files.erase(Role::kGenreHead);
  AKIN_ASSIGN_OR_RETURN(const NeighbourReport neighbours,
                        EvaluateNeighbours(std::move(dataset), files, {}, job.neighbours, pool));
  return WriteHtmlReport(job.report, {TitleOf(job), report, neighbours, report.curves});
}

}  // namespace akin
