#include "models/math/random.h"
#include "models/training/mcrbm/initialisation.h"
#include "models/training/reports/chart.h"
#include "models/training/reports/filters.h"
#include "tests/support/programs.h"

namespace akin {
namespace {

TEST(PicturesTest, UnwhiteningUndoesWhitening) {
  Matrix examples(200, 6);
  Random(1).FillNormal(1, examples.values());
  for (size_t r = 0; r < examples.rows(); ++r) examples(r, 0) += 5 * examples(r, 1);
  CovarianceSum sum;
  sum.Add(examples);
  const Whitening whitening = Must(FitWhitening(sum, 6));
  const Matrix back = Unwhitened(Transpose(whitening.ToColumns(examples)), whitening);
  for (size_t c = 0; c < 6; ++c) EXPECT_NEAR(back(7, c), examples(7, c) - whitening.mean[c], 1e-3);
}

TEST(PicturesTest, FiltersThatArePooledTogetherLookAlikeSideBySide) {
  const TempFolder folder;
  ASSERT_EQ(
      Execute({"akin-train", "filters", "-o", folder.path(), "--rows", "8", "--columns", "20"})
          .exit_status,
      0);
  const std::string greys = Contents(Ffmpeg({"-i", folder / "covariance-filters.png", "-f",
                                             "rawvideo", "-pix_fmt", "gray", folder / "raw"}));
  constexpr size_t kWidth = 20 * 41 - 2;
  ASSERT_EQ(greys.size(), kWidth * (8 * 42 - 2));
  // How unlike the blocks are in where their energy lies, over frequency and over time.
  const auto unlikeness = [&](size_t rows_down, size_t columns_on) {
    double sum = 0;
    for (size_t block = 0; block < 7 * 10; ++block) {
      std::array<double, 40 + 39> gaps{};
      for (size_t i = 0; i < 40 * 39; ++i) {
        const size_t at = (block / 10 * 42 + i / 39) * kWidth + block % 10 * 41 + i % 39;
        const auto strength = [&](size_t pixel) {
          return std::abs(static_cast<uint8_t>(greys[pixel]) - 127.5);
        };
        const double gap = strength(at) - strength(at + rows_down * 42 * kWidth + columns_on * 41);
        gaps[i / 39] += gap;
        gaps[40 + i % 39] += gap;
      }
      for (const double gap : gaps) sum += std::abs(gap);
    }
    return sum;
  };
  EXPECT_LT(unlikeness(0, 1), 0.9 * unlikeness(0, 10));
  EXPECT_LT(unlikeness(1, 0), 0.9 * unlikeness(0, 10));
}

TEST(PicturesTest, AChartPlacesItsValuesAndKeepsNamesAsText) {
  const std::string html = ToHtml(Chart{"k", "%", {}, false, {{"<b>\"R&B\"", {0, 50, 100}}}});
  EXPECT_TRUE(Holds(html, R"(points="58.0,282.0 400.0,147.0 742.0,12.0 ")"));
  EXPECT_TRUE(Holds(html, "&lt;b&gt;&quot;R&amp;B&quot;"));
  EXPECT_FALSE(Holds(html, "<b>"));
  EXPECT_FALSE(Holds(ToHtml(Chart{"k", "%", {10}, true, {{"one", {5}}}}), "nan"));
}

}  // namespace
}  // namespace akin
