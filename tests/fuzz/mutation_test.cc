// The short form of `./run soak fuzz`: the same targets, on seeded mutations.

#include "models/math/random.h"
#include "tests/fuzz/targets.h"
#include "tests/support/expect.h"

namespace akin {
namespace {

TEST(MutationTest, ParsersKeepTheirPromisesOnDamagedInput) {
  for (const auto& [name, target] : FuzzTargets()) {
    SCOPED_TRACE(name);
    Random random(1);
    int refused = 0;
    for (const std::string& seed : target.seeds()) {
      EXPECT_TRUE(target.feed(seed));
      for (int round = 0; round < 100; ++round) {
        std::string bytes = seed;
        for (size_t left = 1 + random.Below(3); left > 0; --left) {
          // Headers are where the structure is.
          bytes.replace(random.Below(std::min<size_t>(bytes.size() + 1, 200)), random.Below(2), 1,
                        static_cast<char>(random.Below(random.Chance(0.5) ? 8 : 256)));
        }
        refused += target.feed(bytes) ? 0 : 1;
      }
    }
    EXPECT_GT(refused, 0);
  }
}

}  // namespace
}  // namespace akin
