#include "client/ui/map_layout.h"

#include "models/math/kernels.h"
#include "models/math/random.h"
#include "tests/support/expect.h"

namespace akin {
namespace {

constexpr size_t kDimensions = 24;
constexpr size_t kClusters = 7;

// Vector i belongs to cluster i % kClusters.
std::vector<float> Clusters(size_t count) {
  std::vector<float> vectors(count * kDimensions);
  Random(1).FillNormal(0.1F, vectors);
  for (size_t i = 0; i < count; ++i) {
    vectors[i * kDimensions + i % kClusters] += 1;
    ScaleToUnitLength(std::span(vectors).subspan(i * kDimensions, kDimensions));
  }
  return vectors;
}

TEST(MapLayoutTest, TheNearestPlaceIsOfTheSameCluster) {
  for (const size_t count : {35, 2000}) {
    const auto places = LayOutMap(Clusters(count), kDimensions);
    size_t kept = 0;
    for (size_t a = 0; a < count; ++a) {
      std::pair<float, size_t> nearest{INFINITY, 0};
      for (size_t b = 0; b < count; ++b) {
        if (b != a)
          nearest = std::min(
              nearest, {std::hypot(places[a][0] - places[b][0], places[a][1] - places[b][1]), b});
      }
      kept += nearest.second % kClusters == a % kClusters ? 1 : 0;
    }
    EXPECT_GT(kept, 0.97 * count);
  }
}

TEST(MapLayoutTest, FewOrEqualVectorsStayInTheSquare) {
  for (const size_t count : {0, 1, 2, 3, 10}) {
    for (const auto& vectors : {Clusters(count), std::vector<float>(count * kDimensions, 0.2F)}) {
      const auto places = LayOutMap(vectors, kDimensions);
      EXPECT_EQ(places.size(), count);
      for (const auto& [x, y] : places)
        EXPECT_LE(std::max(std::abs(x - 0.5), std::abs(y - 0.5)), 0.501);
    }
  }
}

}  // namespace
}  // namespace akin
