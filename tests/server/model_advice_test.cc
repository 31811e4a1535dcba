#include "server/library/model_advice.h"

#include "tests/support/frozen.h"

namespace akin {
namespace {

TEST(ModelAdviceTest, IsOnlyForModelsThatAnEarlierReleaseShipped) {
  EXPECT_EQ(ModelAdvice(Must(Analyser::Create(Must(WithShippedModels({}))))->models()), "");
  std::map<Role, ModelSummary> models = Must(Analyser::Create(FrozenModels()))->models();
  EXPECT_TRUE(Holds(ModelAdvice(models), "ships models that hear tempo, key and mood."));
  models.emplace(Role::kTraits, models.at(Role::kMcRbm));
  EXPECT_EQ(ModelAdvice(models), "");
  models.erase(Role::kTraits);

  // The ids of release 0.2.0.
  models.at(Role::kMcRbm).id = "e16bf9fa0e57bac9";
  models.at(Role::kDefault).id = "04bb9b06220a21f9";
  EXPECT_TRUE(Holds(ModelAdvice(models), "better neighbours than"));
  EXPECT_TRUE(Holds(ModelAdvice(models), "of your own (bottleneck), add `--models`"));
  models.at(Role::kBottleneck).id = "1afee77a98003ab1";
  EXPECT_EQ(ModelAdvice(models),
            "This release ships models with better genres and neighbours than this library's, and "
            "that hear tempo, key and mood. "
            "`akin reindex --shipped` moves it to them.");
}

}  // namespace
}  // namespace akin
