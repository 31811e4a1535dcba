#include "storage/sqlite/catalogue.h"

#include "models/math/random.h"
#include "tests/support/expect.h"

namespace akin {
namespace {

constexpr auto kFailedPrecondition = absl::StatusCode::kFailedPrecondition;

class CatalogueTest : public testing::Test {
 protected:
  absl::StatusOr<std::unique_ptr<Catalogue>> Open() {
    return Catalogue::Open(path_, [] { return ModelFiles{{Role::kMcRbm, "model bytes"}}; });
  }

  TempFolder folder_;
  const std::string path_ = folder_ / "library.db";
};

// What the catalogue should hold of a track.
struct Twin {
  TrackId id = 0;
  std::string file_title;
  std::optional<std::string> edited_title;
  float descriptor = 0;
};

TEST_F(CatalogueTest, BehavesLikeATrivialTwinUnderRandomOperations) {
  auto catalogue = Must(Open());
  std::map<std::pair<std::string, int>, Twin> twins;  // By URI and number.
  TrackId highest_id = 0;
  Random random(1);
  for (int step = 0; step < 300; ++step) {
    const std::string uri = absl::StrCat("it's ", random.Below(8));
    if (random.Chance(0.65)) {
      std::vector<NewTrack> tracks(1 + random.Below(3));
      const auto count = static_cast<int>(tracks.size());
      for (int number = 0; number < count; ++number) {
        NewTrack& track = tracks[number];
        Twin& twin = twins[{uri, number}];
        if (twin.id == 0) twin.id = ++highest_id;
        track.number = number;
        track.file_tags.title = twin.file_title = absl::StrCat("title ", step);
        if (random.Chance(0.1)) track.edits.title = twin.edited_title = absl::StrCat(step);
        twin.descriptor = random.Below(1000);
        track.analysis.descriptors[Role::kMcRbm] = {twin.descriptor};
      }
      twins.erase(twins.lower_bound({uri, count}), twins.lower_bound({uri, 99}));
      Must(catalogue->PutSource({{"here", uri}, "", "", ""}, tracks));
    } else if (const auto twin = twins.find({uri, random.Below(3)}); twin != twins.end()) {
      EXPECT_TRUE(Fails(catalogue->RemoveTracks(std::vector{twin->second.id, highest_id + 1}),
                        absl::StatusCode::kNotFound, "no track"));
      Must(catalogue->RemoveTracks(std::vector{twin->second.id}));
      twins.erase(twin);
    } else if (random.Chance(0.3)) {
      catalogue.reset();
      catalogue = Must(Open());
    }

    const auto snapshot = Must(catalogue->Read());
    size_t seen = 0;
    Must(snapshot->ScanDescriptors(Role::kMcRbm, [&](const Track& track, const auto& descriptor) {
      const Twin& twin = twins.at({track.source.uri, track.number});
      EXPECT_EQ(track.id, twin.id);
      EXPECT_EQ(track.tags.title, twin.edited_title.value_or(twin.file_title));
      EXPECT_EQ(descriptor, std::vector{twin.descriptor});
      ++seen;
      return true;
    }));
    ASSERT_EQ(seen, twins.size());
  }
}

TEST_F(CatalogueTest, KeepsTheModelsThatItWasCreatedWith) {
  Must(Open());
  const auto catalogue = Must(Catalogue::Open(path_, [] { return absl::InternalError("unused"); }));
  EXPECT_EQ(Must(Must(catalogue->Read())->Models()).at(Role::kMcRbm), "model bytes");
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(path_).permissions(), perms::owner_read | perms::owner_write);
}

TEST_F(CatalogueTest, HasOneOwnerAtATime) {
  const auto first = Must(Open());
  EXPECT_TRUE(Fails(Open(), kFailedPrecondition, "another akin-server"));
}

TEST_F(CatalogueTest, RefusesANewerOrForeignFileUntouched) {
  Must(Open());
  Must(Must(Database::Open(path_))->RunScript("PRAGMA user_version = 99"));
  std::string before = Contents(path_);
  EXPECT_TRUE(Fails(Open(), kFailedPrecondition, "newer release"));
  EXPECT_TRUE(Contents(path_) == before);

  folder_.Write("library.db", "");
  Must(Must(Database::Open(path_))->RunScript("CREATE TABLE recipes (name)"));
  before = Contents(path_);
  EXPECT_TRUE(Fails(Open(), kFailedPrecondition, "another program"));
  EXPECT_TRUE(Contents(path_) == before);

  folder_.Write("library.db", std::string(5000, 'x'));
  EXPECT_TRUE(Fails(Open(), absl::StatusCode::kDataLoss, "not a database"));
}

}  // namespace
}  // namespace akin
