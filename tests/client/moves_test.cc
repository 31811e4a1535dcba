#include "client/collection/moves.h"

#include "tests/support/expect.h"

namespace akin {
namespace {

using Origins = std::vector<std::optional<size_t>>;

TEST(MovesTest, TimesCountMoreThanPaths) {
  EXPECT_EQ(TraceMoves({{"/new/a/x", "9 2.0 7.0"}, {"/new/b/x", "9 1.0 7.0"}},
                       {{"/old/a/x", "9 1.0 1.0"}, {"/old/b/x", "9 2.0 2.0"}}),
            (Origins{1, 0}));
}

TEST(MovesTest, OfTwoPlacesThatAFileHasHadTheLaterCounts) {
  EXPECT_EQ(
      TraceMoves({{"/a/x", "9 1.0 7.0"}}, {{"/b/x", "9 1.0 1.0", true}, {"/c/y", "9 1.0 2.0"}}),
      (Origins{1}));
}

TEST(MovesTest, TheEndOfAPathCountsMoreThanItsStart) {
  EXPECT_EQ(TraceMoves({{"/p/b/x", "1"}, {"/q/a/x", "2"}}, {{"/p/a/x", "3"}, {"/q/b/x", "4"}}),
            (Origins{1, 0}));
  EXPECT_EQ(TraceMoves({{"/q/new", "1"}, {"/p/new", "2"}}, {{"/p/old", "3"}, {"/q/old", "4"}}),
            (Origins{1, 0}));
}

TEST(MovesTest, EachPlaceIsGivenOnceAndToTheBestClaim) {
  EXPECT_EQ(TraceMoves({{"/a/copy", "1"}, {"/b/song", "2"}}, {{"/a/song", "3"}}),
            (Origins{std::nullopt, 0}));
}

}  // namespace
}  // namespace akin
