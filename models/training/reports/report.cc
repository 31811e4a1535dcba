#include "models/training/reports/report.h"

#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/table.h"

namespace akin {
namespace {

using Json = nlohmann::ordered_json;

std::string Percent(double share) { return absl::StrFormat("%.1f", 100 * share); }

std::string Percent(const Estimate& estimate) {
  return absl::StrCat(Percent(estimate.mean), " (", Percent(estimate.low), "-",
                      Percent(estimate.high), ")");
}

Json ToJson(const Estimate& estimate) {
  return {{"mean", estimate.mean}, {"low", estimate.low}, {"high", estimate.high}};
}

std::string ConfusionTable(const std::vector<std::string>& genres, const Confusion& confusion) {
  std::vector<std::string> headings = {"true \\ answer"};
  for (const std::string& genre : genres) headings.push_back(">" + genre);
  headings.emplace_back(">recall");
  Table table(headings);
  for (size_t truth = 0; truth < genres.size(); ++truth) {
    std::vector<std::string> cells = {genres[truth]};
    double total = 0;
    for (const size_t count : confusion[truth]) {
      cells.push_back(absl::StrCat(count));
      total += count;
    }
    cells.push_back(total > 0 ? Percent(confusion[truth][truth] / total) : "-");
    table.AddRow(cells);
  }
  return table.ToString();
}

std::string PercentOf(size_t part, size_t whole) {
  return whole == 0 ? "-" : Percent(static_cast<double>(part) / whole);
}

std::string FamiliarNotes(const FamiliarCounts& counts) {
  std::string notes;
  for (const auto& [role, count] : counts) {
    absl::StrAppend(&notes, "Note: the ", RoleName(role), " model heard ", count,
                    " of the tested files in training, which flatters it.\n");
  }
  return notes.empty() ? "" : notes + "\n";
}

Json ToJson(const FamiliarCounts& counts) {
  Json json = Json::object();
  for (const auto& [role, count] : counts) json[RoleName(role)] = count;
  return json;
}

Json ToJson(const VerdictCounts& counts) {
  return {{"files", counts.files},
          {"right", counts.right},
          {"sure", counts.sure},
          {"sureAndRight", counts.sure_and_right}};
}

}  // namespace

std::string ToText(const NeighbourReport& report) {
  Table summary({"system", ">1-NN", ">precision at 10 (95%)", ">20-NN", ">hub skewness",
                 ">largest hub", ">in no list"});
  std::vector<std::string> headings = {">k"};
  for (const auto& [name, scores] : report.systems) {
    summary.AddRow({name, Percent(scores.accuracy_by_k.front()), Percent(scores.precision_at_10),
                    Percent(scores.accuracy_by_k.back()),
                    absl::StrFormat("%.2f", scores.occurrence_skewness),
                    Percent(scores.largest_hub_share), Percent(scores.orphan_share)});
    headings.push_back(">" + name);
  }
  Table by_k(headings);
  for (size_t k = 1; k <= kMaxVoters; ++k) {
    std::vector<std::string> cells = {absl::StrCat(k)};
    for (const auto& [name, scores] : report.systems) {
      cells.push_back(Percent(scores.accuracy_by_k[k - 1]));
    }
    by_k.AddRow(cells);
  }
  const auto& [last_name, last_scores] = report.systems.back();
  return absl::StrCat(last_scores.query_count, " queries among ", report.file_count,
                      " files, in percent\n\n", FamiliarNotes(report.familiar_queries),
                      summary.ToString(), "\nk-NN accuracy\n", by_k.ToString(), "\nConfusion of ",
                      last_name, " at k = ", kMaxVoters, "\n",
                      ConfusionTable(report.genres, last_scores.confusion));
}

std::string ToJson(const NeighbourReport& report) {
  Json systems = Json::object();
  for (const auto& [name, scores] : report.systems) {
    systems[name] = {{"queries", scores.query_count},
                     {"precisionAt10", ToJson(scores.precision_at_10)},
                     {"accuracyByK", scores.accuracy_by_k},
                     {"hubSkewness", scores.occurrence_skewness},
                     {"largestHubShare", scores.largest_hub_share},
                     {"orphanShare", scores.orphan_share},
                     {"confusion", scores.confusion}};
  }
  return Json{{"files", report.file_count},
              {"genres", report.genres},
              {"systems", systems},
              {"heardInTraining", ToJson(report.familiar_queries)}}
             .dump() +
         "\n";
}

std::string ToText(const GenreReport& report) {
  Table table({"system", ">accuracy (95%)", ">calibration error"});
  for (const GenreScores& scores : report.systems) {
    table.AddRow(
        {scores.system, Percent(scores.accuracy),
         scores.calibration_error ? absl::StrFormat("%.3f", *scores.calibration_error) : ""});
  }
  Table sweep({">bottleneck units", ">linear SVM", ">ANN"});
  for (const WidthScores& width : report.sweep)
    sweep.AddRow({absl::StrCat(width.units), Percent(width.svm), Percent(width.ann)});
  return absl::StrCat(report.file_count, " files tested, by ", report.protocol, "\n\n",
                      table.ToString(),
                      report.sweep.empty() ? "" : absl::StrCat("\n", sweep.ToString()),
                      "\nConfusion of the ", report.systems.back().system, "\n",
                      ConfusionTable(report.genres, report.systems.back().confusion));
}

std::string ToJson(const GenreReport& report) {
  Json systems = Json::object();
  for (const GenreScores& scores : report.systems) {
    Json& system = systems[scores.system];
    system = {{"accuracy", ToJson(scores.accuracy)},
              {"accuracyByFold", scores.accuracy_by_fold},
              {"confusion", scores.confusion}};
    if (scores.calibration_error) system["calibrationError"] = *scores.calibration_error;
  }
  Json sweep = Json::array();
  for (const WidthScores& width : report.sweep)
    sweep.push_back(
        {{"units", width.units}, {"svm", ToJson(width.svm)}, {"ann", ToJson(width.ann)}});
  return Json{{"protocol", report.protocol},
              {"files", report.file_count},
              {"genres", report.genres},
              {"systems", systems},
              {"sweep", sweep}}
             .dump() +
         "\n";
}

std::string ToText(const ClassifierReport& report) {
  Table table({"answer", ">files", ">right", ">sure", ">right when sure"});
  const auto add_row = [&](const std::string& name, const VerdictCounts& counts) {
    table.AddRow({name, absl::StrCat(counts.files), PercentOf(counts.right, counts.files),
                  PercentOf(counts.sure, counts.files),
                  PercentOf(counts.sure_and_right, counts.sure)});
  };
  for (const auto& [genre, counts] : report.by_answer) add_row(genre, counts);
  add_row("all", report.labelled);
  std::string text = absl::StrFormat(
      "%d files with a genre, in percent\n\n%s%s\nAccuracy %s, calibration error %.3f\n",
      report.labelled.files, FamiliarNotes(report.familiar_files), table.ToString(),
      Percent(report.accuracy), report.calibration_error);
  if (const VerdictCounts& others = report.without_genre; others.files > 0) {
    absl::StrAppend(&text, "Unsure of ", others.files - others.sure, " of the ", others.files,
                    " files without a genre\n");
  }
  return text;
}

std::string ToJson(const ClassifierReport& report) {
  Json by_answer = Json::object();
  for (const auto& [genre, counts] : report.by_answer) by_answer[genre] = ToJson(counts);
  return Json{{"labelled", ToJson(report.labelled)},
              {"accuracy", ToJson(report.accuracy)},
              {"calibrationError", report.calibration_error},
              {"byAnswer", by_answer},
              {"withoutGenre", ToJson(report.without_genre)},
              {"heardInTraining", ToJson(report.familiar_files)}}
             .dump() +
         "\n";
}

std::string ToCsv(const std::vector<FileVerdict>& verdicts) {
  std::string table = kPredictionsHeader;
  for (const FileVerdict& verdict : verdicts) {
    absl::StrAppendFormat(&table, "%s,%s,%s,%.4f,%d,%d\r\n", CsvCell(verdict.path.string()),
                          CsvCell(absl::StrJoin(verdict.genres, ";")), CsvCell(verdict.best().name),
                          verdict.best().probability, !verdict.prediction.IsUnsure(),
                          verdict.IsRight());
  }
  return table;
}

}  // namespace akin
