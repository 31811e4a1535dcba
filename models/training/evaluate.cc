#include "models/training/evaluate.h"

#include "absl/strings/str_format.h"
#include "common/files.h"
#include "models/training/reports/html_report.h"
#include "models/training/reports/report.h"
#include "models/training/train_bottleneck.h"

namespace akin {
namespace {

std::string TitleOf(const EvaluationJob& job) {
  const std::filesystem::path labels = RealPath(job.labels.front());
  return "Evaluation on " + (labels.parent_path().filename() / labels.filename()).string();
}

}  // namespace

absl::Status ScoreSimilarity(const EvaluationJob& job) {
  AKIN_RETURN_IF_ERROR(CreateFolders(job.report.parent_path()));
  AKIN_ASSIGN_OR_RETURN(Dataset dataset, Dataset::Read(job.labels));
  AKIN_ASSIGN_OR_RETURN(const ModelFiles files,
                        job.models.empty() ? WithShippedModels({}) : ReadModelFiles(job.models));
  AKIN_ASSIGN_OR_RETURN(const auto analyser, Analyser::Create(files));
  ThreadPool pool(job.threads);
  AKIN_ASSIGN_OR_RETURN(const NeighbourReport report,
                        EvaluateNeighbours(std::move(dataset), *analyser, job.neighbours, pool));
  absl::PrintF("%s", job.json ? ToJson(report) : ToText(report));
  return job.report.empty() ? absl::OkStatus()
                            : WriteHtmlReport(job.report, {TitleOf(job), {}, report, {}});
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
  if (job.report.empty()) return absl::OkStatus();

  AKIN_ASSIGN_OR_RETURN(ModelFiles files, WithShippedModels({}));
  // It may have learnt these very labels.
  files.erase(Role::kBottleneck);
  AKIN_ASSIGN_OR_RETURN(const auto analyser, Analyser::Create(files));
  AKIN_ASSIGN_OR_RETURN(const NeighbourReport neighbours,
                        EvaluateNeighbours(std::move(dataset), *analyser, job.neighbours, pool));
  return WriteHtmlReport(job.report, {TitleOf(job), report, neighbours, report.curves});
}

}  // namespace akin
