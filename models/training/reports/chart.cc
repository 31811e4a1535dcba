#include "models/training/reports/chart.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "common/text.h"

namespace akin {
namespace {

// The plot's edges within a picture of 760 by 330.
constexpr double kLeft = 58;
constexpr double kRight = 742;
constexpr double kTop = 12;
constexpr double kBottom = 282;
constexpr size_t kMostDotsOnALine = 30;

// Round numbers that span the range, in about five steps.
std::vector<double> Ticks(double low, double high, double least_step) {
  const double rough = std::max((high - low) / 5, least_step);
  const double power = std::pow(10, std::floor(std::log10(rough)));
  const double step = power * (rough > 5 * power   ? 10
                               : rough > 2 * power ? 5
                               : rough > power     ? 2
                                                   : 1);
  std::vector<double> ticks = {step * std::floor(low / step)};
  while (ticks.size() < 2 || ticks.back() < high - step / 1000)
    ticks.push_back(ticks.back() + step);
  return ticks;
}

}  // namespace

std::string EscapedHtml(const std::string& text) {
  return absl::StrReplaceAll(Printable(text),
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

std::string ToHtml(const Chart& chart) {
  std::vector<double> xs = chart.xs;
  std::vector<double> all;
  for (const Series& series : chart.series) {
    all.insert(all.end(), series.values.begin(), series.values.end());
    while (xs.size() < series.values.size()) xs.push_back(xs.size() + 1);
  }
  if (all.empty()) return "";
  const std::vector<double> y_ticks = Ticks(std::ranges::min(all), std::ranges::max(all), 0.01);
  const std::vector<double> x_ticks = chart.is_sweep ? xs : Ticks(xs.front(), xs.back(), 1);
  const auto across = [&](double x) {
    const auto scaled = [&](double value) { return chart.is_sweep ? std::log(value) : value; };
    const double span = scaled(x_ticks.back()) - scaled(x_ticks.front());
    return std::lerp(kLeft, kRight, span > 0 ? (scaled(x) - scaled(x_ticks.front())) / span : 0.5);
  };
  const auto down = [&](double y) {
    return std::lerp(kBottom, kTop, (y - y_ticks.front()) / (y_ticks.back() - y_ticks.front()));
  };

  std::string html =
      absl::StrFormat(R"(<svg viewBox="0 0 760 330" role="img" aria-label="%s against %s">)",
                      EscapedHtml(chart.y_label), EscapedHtml(chart.x_label));
  for (const double y : y_ticks) {
    absl::StrAppendFormat(
        &html,
        R"(<path class="grid" d="M%g %.1fH%g"/><text x="%g" y="%.1f" text-anchor="end">%g</text>)",
        kLeft, down(y), kRight, kLeft - 8, down(y) + 4, y);
  }
  for (const double x : x_ticks) {
    absl::StrAppendFormat(&html, R"(<text x="%.1f" y="%g" text-anchor="middle">%g</text>)",
                          across(x), kBottom + 19, x);
  }
  absl::StrAppendFormat(&html, R"(<text x="400" y="324" text-anchor="middle">%s</text>)",
                        EscapedHtml(chart.x_label));
  absl::StrAppendFormat(
      &html,
      R"svg(<text transform="translate(14 147) rotate(-90)" text-anchor="middle">%s</text>)svg",
      EscapedHtml(chart.y_label));

  std::string legend;
  for (size_t number = 0; number < chart.series.size(); ++number) {
    const Series& series = chart.series[number];
    const std::string name = EscapedHtml(series.name);
    absl::StrAppendFormat(&legend, R"(<li class="c%d"><span>%s</span></li>)", number % 10, name);
    absl::StrAppendFormat(&html, R"(<g class="c%d">)", number % 10);
    std::string points;
    for (size_t i = 0; i < series.values.size(); ++i) {
      const double y = series.values[i];
      absl::StrAppendFormat(&points, "%.1f,%.1f ", across(xs[i]), down(y));
      if (series.has_line && series.values.size() > kMostDotsOnALine) continue;
      absl::StrAppendFormat(&html,
                            R"(<circle cx="%.1f" cy="%.1f" r="3"><title>%s: %.3g</title></circle>)",
                            across(xs[i]), down(y), name, y);
    }
    absl::StrAppend(
        &html, series.has_line ? absl::StrCat("<polyline points=\"", points, "\"/>") : "", "</g>");
  }
  return absl::StrCat(html, "</svg><ul class=\"legend\">", legend, "</ul>\n");
}

}  // namespace akin
