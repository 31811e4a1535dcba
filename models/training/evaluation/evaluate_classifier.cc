#include "models/training/evaluation/evaluate_classifier.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_join.h"
#include "common/text.h"
#include "models/training/corpus/listed_files.h"

namespace akin {

bool FileVerdict::IsRight() const { return std::ranges::count(genres, best().name) > 0; }

void VerdictCounts::Add(const FileVerdict& verdict) {
  const bool is_sure = !verdict.prediction.IsUnsure();
  ++files;
  right += verdict.IsRight() ? 1 : 0;
  sure += is_sure ? 1 : 0;
  sure_and_right += is_sure && verdict.IsRight() ? 1 : 0;
}

absl::StatusOr<ClassifierReport> EvaluateClassifier(std::vector<Label> files,
                                                    const ModelFiles& models, ThreadPool& pool) {
  const std::optional<Role> role = PredictingRole(models);
  if (!role) return InvalidArgument("none of the models predicts genres");
  const ModelFiles classifier = {{*role, models.at(*role)}};
  AKIN_ASSIGN_OR_RETURN(const auto analyser, Analyser::Create(classifier));
  std::ranges::sort(files, {}, &Label::path);
  const std::vector<std::optional<HeardFile>> heard = HearFiles(PathsOf(files), *analyser, pool);

  ClassifierReport report;
  std::vector<const HeardFile*> tested;
  std::vector<double> hits;
  std::vector<Forecast> forecasts;
  std::set<std::string> unknown_genres;
  for (size_t i = 0; i < files.size(); ++i) {
    const std::optional<HeardFile>& file = heard[i];
    if (!file) continue;
    tested.push_back(&*file);
    const FileVerdict& verdict = report.verdicts.emplace_back(
        FileVerdict{files[i].path, NamesIn(files[i].tags[kGenre].text), file->analysis.genre});
    if (verdict.genres.empty()) {
      report.without_genre.Add(verdict);
      continue;
    }
    if (std::ranges::none_of(verdict.prediction.genres, [&](const GenreGuess& guess) {
          return std::ranges::count(verdict.genres, guess.name) > 0;
        }))
      unknown_genres.insert(verdict.genres.begin(), verdict.genres.end());
    report.labelled.Add(verdict);
    report.by_answer[verdict.best().name].Add(verdict);
    hits.push_back(verdict.IsRight() ? 1 : 0);
    forecasts.push_back({verdict.best().probability, verdict.IsRight()});
  }
  if (tested.empty()) return FailedPrecondition("no file can be heard");
  if (!unknown_genres.empty())
    Remark("Always wrong, since the model lacks them: " + absl::StrJoin(unknown_genres, ", "));
  report.accuracy = BootstrapMean(hits);
  if (!forecasts.empty()) report.calibration_error = CalibrationError(forecasts);
  report.familiar_files = CountFamiliar(tested, classifier, pool);
  return report;
}

}  // namespace akin
