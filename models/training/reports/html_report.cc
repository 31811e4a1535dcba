#include "models/training/reports/html_report.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "absl/strings/str_format.h"
#include "common/files.h"
#include "common/text.h"
#include "models/training/reports/chart.h"

namespace akin {
namespace {

constexpr char kHead[] = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; }
body { max-width: 820px; margin: 24px auto; padding: 0 16px; font: 15px/1.45 Inter, system-ui, sans-serif; }
h2 { margin: 40px 0 4px; font-size: 19px; }
p { margin: 4px 0 12px; opacity: 0.75; }
div { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 5px 12px; border-bottom: 1px solid #8884; text-align: right; }
th:first-child { text-align: left; }
tr + tr th { font-weight: 400; }
text { fill: currentcolor; font-size: 13px; opacity: 0.75; }
.grid { stroke: #8884; }
polyline { fill: none; stroke: currentcolor; stroke-width: 2; stroke-linejoin: round; }
circle { fill: currentcolor; }
.legend { display: flex; flex-wrap: wrap; gap: 2px 18px; justify-content: center; margin: 4px 0; padding: 0; font-size: 13px; list-style: none; }
.legend li::before { content: "\25CF\A0"; }
.legend span { color: CanvasText; }
.c0 { color: #3f7fd9; } .c1 { color: #f08c2e; } .c2 { color: #3aa65b; } .c3 { color: #e0484f; }
.c4 { color: #9467d6; } .c5 { color: #21b3c4; } .c6 { color: #e573b5; } .c7 { color: #b5b52a; }
.c8 { color: #a5714b; } .c9 { color: #8d969c; }
</style>
)";

template <typename Shares>
std::vector<double> InPercent(const Shares& shares) {
  std::vector<double> percents(shares.begin(), shares.end());
  for (double& value : percents) value *= 100;
  return percents;
}

std::string Section(const std::string& heading, const std::string& remark,
                    const std::string& html) {
  return absl::StrCat("<h2>", EscapedHtml(heading), "</h2><p>", EscapedHtml(remark), "</p><div>",
                      html, "</div>\n");
}

std::string Cell(const Estimate& estimate) {
  return absl::StrFormat("<td>%.1f</td><td>%.1f to %.1f</td>", 100 * estimate.mean,
                         100 * estimate.low, 100 * estimate.high);
}

std::string ConfusionSection(const std::string& system, const std::vector<std::string>& genres,
                             const Confusion& confusion) {
  std::string html = "<table><tr><th></th>";
  for (const std::string& genre : genres)
    absl::StrAppend(&html, "<th>", EscapedHtml(genre), "</th>");
  for (size_t truth = 0; truth < genres.size(); ++truth) {
    absl::StrAppend(&html, "</tr><tr><th>", EscapedHtml(genres[truth]), "</th>");
    const double total =
        std::max(1.0, std::accumulate(confusion[truth].begin(), confusion[truth].end(), 0.0));
    for (const size_t count : confusion[truth]) {
      absl::StrAppendFormat(&html,
                            R"css(<td style="background: rgb(63 127 217 / %.2f)">%d</td>)css",
                            0.7 * std::sqrt(count / total), count);
    }
  }
  return Section("Confusion: " + system, "Rows are the true genres, and columns the answers.",
                 html + "</tr></table>");
}

std::string AccuracySections(const GenreReport& report) {
  std::string table =
      "<table><tr><th>System</th><th>Accuracy, %</th><th>95% interval</th><th>Deviation over "
      "folds</th></tr>";
  Chart by_fold{"fold", "accuracy, %", {}, false, {}};
  for (const GenreScores& scores : report.systems) {
    const std::vector<double> folds = InPercent(scores.accuracy_by_fold);
    const double mean = std::accumulate(folds.begin(), folds.end(), 0.0) / folds.size();
    double squares = 0;
    for (const double fold : folds) squares += (fold - mean) * (fold - mean);
    absl::StrAppend(
        &table, "<tr><th>", EscapedHtml(scores.system), "</th>", Cell(scores.accuracy), "<td>",
        folds.size() > 1 ? absl::StrFormat("%.1f", std::sqrt(squares / (folds.size() - 1))) : "",
        "</td></tr>");
    by_fold.series.push_back({scores.system, folds});
  }
  return Section("Genre accuracy",
                 absl::StrCat(report.file_count, " files, tested by ", report.protocol, "."),
                 table + "</table>") +
         (by_fold.series.front().values.size() < 2
              ? ""
              : Section("Accuracy by fold", "Every stage is trained anew in each.",
                        ToHtml(by_fold)));
}

std::string FrameSection(const GenreReport& report) {
  const auto baseline =
      std::ranges::find(report.systems, kShallowBaselineName, &GenreScores::system);
  const auto bottleneck =
      std::ranges::find(report.systems, kBottleneckSvmName, &GenreScores::system);
  if (baseline == report.systems.end() || bottleneck == report.systems.end()) return "";
  std::vector<std::pair<double, double>> tracks(baseline->frame_accuracy_by_track.size());
  size_t better = 0;
  size_t worse = 0;
  for (size_t i = 0; i < tracks.size(); ++i) {
    tracks[i] = {baseline->frame_accuracy_by_track[i], bottleneck->frame_accuracy_by_track[i]};
    better += tracks[i].second > tracks[i].first ? 1 : 0;
    worse += tracks[i].second < tracks[i].first ? 1 : 0;
  }
  std::ranges::sort(tracks);
  Chart chart{"tested track, in the order of the baseline's accuracy",
              "frames in the right genre, %",
              {},
              false,
              {{baseline->system, {}}, {bottleneck->system, {}, false}}};
  for (const auto& [plain, narrow] : tracks) {
    chart.series[0].values.push_back(100 * plain);
    chart.series[1].values.push_back(100 * narrow);
  }
  return Section("Frame accuracy by track",
                 absl::StrCat("Of ", tracks.size(),
                              " tracks, the bottleneck does better than the baseline on ", better,
                              " and worse on ", worse, "."),
                 ToHtml(chart));
}

std::string SweepSection(const GenreReport& report) {
  if (report.sweep.empty()) return "";
  Chart chart{
      "units in the bottleneck", "accuracy, %", {}, true, {{"linear SVM", {}}, {"ANN", {}}}};
  std::string table =
      "<table><tr><th>Units</th><th>SVM, %</th><th>95% interval</th><th>ANN, %</th><th>95% "
      "interval</th></tr>";
  for (const WidthScores& width : report.sweep) {
    chart.xs.push_back(width.units);
    chart.series[0].values.push_back(100 * width.svm.mean);
    chart.series[1].values.push_back(100 * width.ann.mean);
    absl::StrAppend(&table, "<tr><th>", width.units, "</th>", Cell(width.svm), Cell(width.ann),
                    "</tr>");
  }
  return Section("Width of the bottleneck",
                 "A majority vote of the frames, with a DNN trained for each width.",
                 ToHtml(chart) + table + "</table>");
}

std::string NeighbourSections(const NeighbourReport& report) {
  std::string table =
      "<table><tr><th>Descriptor</th><th>Precision at 10, %</th><th>95% interval</th></tr>";
  Chart chart{"k", "accuracy, %", {}, false, {}};
  for (const auto& [name, scores] : report.systems) {
    absl::StrAppend(&table, "<tr><th>", EscapedHtml(name), "</th>", Cell(scores.precision_at_10),
                    "</tr>");
    chart.series.push_back({name, InPercent(scores.accuracy_by_k)});
  }
  const auto& [name, last] = report.systems.back();
  return Section("Accuracy against k",
                 absl::StrCat("A vote of the k nearest, for ", last.query_count, " queries among ",
                              report.file_count, " files."),
                 ToHtml(chart) + table + "</table>") +
         ConfusionSection(absl::StrCat(name, " at k = ", kMaxVoters), report.genres,
                          last.confusion);
}

std::string CurveSection(const LearningCurves& curves) {
  if (curves.empty()) return "";
  Chart chart{"share of the stage's steps, %", "cross-entropy", {}, false, {}};
  for (const auto& [name, losses] : curves)
    chart.series.push_back({name, {losses.begin(), losses.end()}});
  return Section(
      "Learning curves",
      "The loss on the training batches, with dropout. Of several folds, this is the first.",
      ToHtml(chart));
}

}  // namespace

absl::Status WriteHtmlReport(const std::filesystem::path& path, const Findings& findings) {
  const std::string title = EscapedHtml(findings.title);
  std::string html = absl::StrCat(kHead, "<title>", title, "</title><h1>", title, "</h1>\n");
  if (const std::optional<GenreReport>& genre = findings.genre) {
    absl::StrAppend(&html, AccuracySections(*genre),
                    ConfusionSection(genre->systems.back().system, genre->genres,
                                     genre->systems.back().confusion),
                    FrameSection(*genre), SweepSection(*genre));
  }
  absl::StrAppend(&html, CurveSection(findings.curves),
                  findings.neighbours ? NeighbourSections(*findings.neighbours) : "", "</html>\n");
  AKIN_RETURN_IF_ERROR(WriteFileAtomically(path, html));
  Remark("wrote " + path.string());
  return absl::OkStatus();
}

}  // namespace akin
