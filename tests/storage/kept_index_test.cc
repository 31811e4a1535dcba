#include "storage/search/kept_index.h"

#include <gmock/gmock.h>

#include "storage/search/tag_index.h"
#include "storage/sqlite/sqlite.h"
#include "storage/sqlite/sqlite_catalogue.h"
#include "tests/support/expect.h"

namespace akin {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class KeptIndexTest : public testing::Test {
 protected:
  KeptIndexTest() {
    Restart();
    Retitle(1, 30, "old");
  }

  void Restart() {
    index_.reset();
    catalogue_.reset();
    catalogue_ = Must(OpenSqliteCatalogue(database_, [] {
      return ModelFiles{{Role::kMcRbm, "model bytes"}};
    }));
    log_.clear();
    index_.emplace(
        KeptIndex::Settings{.empty = std::make_shared<TagIndex>(),
                            .role = std::nullopt,
                            .maker = maker_,
                            .path = path_,
                            .least_to_save = 10,
                            .log = [this](const std::string& line) { log_.push_back(line); }});
  }

  // Adds those that are new.
  void Retitle(TrackId first, TrackId last, const std::string& title) {
    Must(catalogue_->Write([&](CatalogueWriter& writer) {
      for (TrackId id = first; id <= last; ++id) {
        Track track = writer.read().GetTrack(id).value_or(Track());
        track.own[kTitle] = Value::OfName(title);
        AKIN_RETURN_IF_ERROR(writer.Save({{"here", absl::StrCat(id)}, "", "", ""}, {&track, 1}));
      }
      return absl::OkStatus();
    }));
  }

  size_t Count(const std::string& word) {
    Damage damage;
    const auto index =
        std::static_pointer_cast<const TagIndex>(Must(index_->Current(open_, damage)));
    damage_ = damage.Names();
    size_t count = 0;
    index->Find(TextQuery(word), Sieve(Filter()), 0,
                [&](const TagIndex::Hit& /*hit*/) { return ++count; });
    return count;
  }

  void Tend(bool has_gone_quiet = false) {
    Must(index_->Tend(open_, has_gone_quiet, NeverCancelled));
  }

  // While nothing has the database open.
  void Offline(const std::function<void()>& work) {
    catalogue_.reset();
    work();
    Restart();
  }

  TempFolder folder_;
  const std::string database_ = folder_ / "library.db";
  const std::string path_ = folder_ / "index/tags";
  std::string maker_ = "tags";
  std::unique_ptr<Catalogue> catalogue_;
  std::optional<KeptIndex> index_;
  std::function<void()> on_read_ = [] {};
  const OpenReader open_ = [this](Damage& damage) {
    on_read_();
    return catalogue_->Read(damage, NeverCancelled);
  };
  std::vector<std::string> log_;
  std::string damage_;
};

TEST_F(KeptIndexTest, CatchesUpFromTheLogAndIsSavedWhenDue) {
  EXPECT_EQ(Count("old"), 30);
  Retitle(28, 32, "new");
  Must(catalogue_->Write([](CatalogueWriter& writer) {
    return writer.DeleteSource({"here", "1"});
  }));
  EXPECT_EQ(Count("new"), 5);
  Tend();
  EXPECT_THAT(log_, ElementsAre("is saved"));

  Restart();
  EXPECT_EQ(Count("old"), 26);
  EXPECT_EQ(Count("new"), 5);
  EXPECT_THAT(log_, ElementsAre());
  Retitle(10, 15, "new");
  Tend();
  EXPECT_THAT(log_, ElementsAre("is saved"));
  EXPECT_EQ(Count("new"), 11);
}

TEST_F(KeptIndexTest, AFileThatIsCutShortOrDamagedAnywhereIsBuiltAgain) {
  Count("");
  const std::string whole = Contents(path_);
  for (size_t at = 0; at < whole.size(); at += at + 200 < whole.size() ? 199 : 7) {
    std::string flipped = whole;
    flipped[at] ^= 4;
    for (const std::string& bytes : {flipped, whole.substr(0, at)}) {
      Restart();
      folder_.Write("index/tags", bytes);
      ASSERT_EQ(Count("old"), 30);
      ASSERT_THAT(log_, ElementsAre(HasSubstr("is built again"), "is saved")) << at;
    }
  }
}

TEST_F(KeptIndexTest, AFileOfAnotherHistoryOrMakerIsNotTrusted) {
  std::string earlier;
  Offline([&] { earlier = Contents(database_); });
  Retitle(1, 20, "lost");
  EXPECT_EQ(Count("lost"), 20);
  // The copy reaches the same revision by another way.
  Offline([&] { folder_.Write("library.db", earlier); });
  Retitle(30, 30, "new");
  EXPECT_EQ(Count("lost"), 0);

  maker_ = "another model";
  Restart();
  EXPECT_EQ(Count("old"), 29);
  EXPECT_THAT(log_, ElementsAre(HasSubstr("not of this release and model"), "is saved"));
}

TEST_F(KeptIndexTest, ALogWithAGapOrAWrongEntryIsNotFollowed) {
  for (const char* sql :
       {"DELETE FROM changes WHERE revision = (SELECT max(revision) - 1 FROM changes)",
        "UPDATE changes SET track_ids = x'0900000000000000'"}) {
    Count("");
    const std::string title = absl::StrCat("title", sql[0] == 'D' ? 1 : 2);
    Retitle(1, 1, title);
    Retitle(2, 2, title);
    Must(Must(Database::Open(database_))->Run(sql));
    EXPECT_EQ(Count(title), 2) << sql;
  }
}

TEST_F(KeptIndexTest, WritesGoOnAtEveryStepOfABuildAndAreSeenByTheNextQuestion) {
  TrackId written = 0;
  on_read_ = [&] {
    ++written;
    Retitle(written, written, "new");
  };
  Count("");
  Retitle(31, 50, "more");
  Tend();
  on_read_ = [] {};
  ASSERT_LT(written, 30);
  EXPECT_EQ(Count("new"), written);
  Restart();
  EXPECT_EQ(Count("new"), written);
  EXPECT_EQ(Count("more"), 20);
  EXPECT_THAT(log_, ElementsAre());
}

TEST_F(KeptIndexTest, DamageIsStillToldAfterARestartUntilItIsMended) {
  Must(Must(Database::Open(database_))->Run("UPDATE tracks SET year = 1066 WHERE id = 7"));
  Count("");
  Restart();
  Count("");
  EXPECT_EQ(damage_, "track 7");
  Must(catalogue_->Write([](CatalogueWriter& writer) { return writer.DeleteTrack(7); }));
  EXPECT_EQ(Count("old"), 29);
  EXPECT_EQ(damage_, "");
}

TEST_F(KeptIndexTest, OneThatNobodyUsesIsPreparedOnlyForALargeQuietLibrary) {
  Tend(true);
  Retitle(31, 100, "new");
  Tend(false);
  EXPECT_THAT(log_, ElementsAre());
  Tend(true);
  EXPECT_THAT(log_, ElementsAre("is saved"));
  EXPECT_EQ(Count("new"), 70);
  EXPECT_THAT(log_, ElementsAre("is saved"));
}

TEST_F(KeptIndexTest, StaysInMemoryWhereItCannotBeSaved) {
  folder_.Write("index", "a file in the place of its folder");
  EXPECT_EQ(Count("old"), 30);
  EXPECT_THAT(log_, ElementsAre(HasSubstr("is only in memory")));
}

}  // namespace
}  // namespace akin
