#include <sys/stat.h>

#include <deque>
#include <random>
#include <thread>

#include "common/cause.h"
#include "server/edge/queues.h"
#include "server/edge/upload_room.h"
#include "tests/support/programs.h"

namespace akin {
namespace {

using Share = UploadRoom::Share;

constexpr Share::Kind kQuestion;
constexpr Share::Kind kWriter{.is_writer = true};

bool IsOverloaded(const absl::Status& status) { return HasCause(status, Cause::kOverloaded); }

class UploadRoomTest : public testing::Test {
 protected:
  static absl::Status Send(Share& share, size_t bytes) {
    return share.Append(std::string(bytes, 'x'));
  }
  static int64_t FileSize(const Share& share) {
    struct stat about {};
    fstat(share.spool().fd(), &about);
    return about.st_size;
  }

  TempFolder folder_;
  UploadRoom room_{folder_.path(),
                   {.budget_bytes = 1000, .memory_bytes = 150, .memory_bytes_each = 100}};
};

TEST_F(UploadRoomTest, AnUploadMovesToTheDiskWhenItOrAllTogetherOutgrowTheMemory) {
  Share first(room_, kQuestion);
  Share second(room_, kQuestion);
  Must(first.Append(std::string(100, 'a')));
  EXPECT_FALSE(first.spool().is_on_disk());
  Must(Send(second, 51));
  EXPECT_TRUE(second.spool().is_on_disk());
  Must(first.Append("b"));
  EXPECT_TRUE(first.spool().is_on_disk());
  EXPECT_EQ(Contents(first.spool().path()), std::string(100, 'a') + "b");
  EXPECT_TRUE(std::filesystem::is_empty(folder_.path()));
}

TEST_F(UploadRoomTest, AWriterTakesTheRoomOfTheYoungestQuestionEvenIfThatIsComplete) {
  Share older(room_, kQuestion);
  Share younger(room_, kQuestion);
  Share late(room_, kQuestion);
  Must(Send(older, 500));
  Must(Send(younger, 500));
  Must(younger.Complete());
  EXPECT_TRUE(IsOverloaded(Send(late, 1)));

  Share writer(room_, kWriter);
  Must(writer.Claim(400));
  EXPECT_EQ(FileSize(younger), 0);
  EXPECT_TRUE(IsOverloaded(Send(younger, 1)));
  EXPECT_TRUE(IsOverloaded(younger.Complete()));
  EXPECT_EQ(FileSize(older), 500);
  EXPECT_EQ(room_.claimed_bytes(), 900);
}

TEST_F(UploadRoomTest, ACompleteWriterKeepsItsRoomAndNobodyIsDroppedInVain) {
  Share oldest(room_, kWriter);
  std::deque<Share> complete;
  for (int i = 0; i < 2; ++i) {
    Must(Send(complete.emplace_back(room_, kWriter), 400));
    Must(complete.back().Complete());
  }
  Share question(room_, kQuestion);
  Must(Send(question, 200));
  EXPECT_TRUE(IsOverloaded(oldest.Claim(300)));
  EXPECT_EQ(FileSize(question), 200);
  complete.pop_back();
  Must(oldest.Claim(300));
}

TEST_F(UploadRoomTest, ABackupBeyondTheBudgetFitsBesideQuestionsButNotBeyondTheDisk) {
  Share backup(room_, {.is_writer = true, .is_named = true});
  Must(Send(backup, 5000));
  EXPECT_EQ(std::filesystem::path(backup.spool().path()).parent_path(), folder_.path());
  Share question(room_, kQuestion);
  Must(Send(question, 500));
  const auto disk_bytes = static_cast<int64_t>(std::filesystem::space(folder_.path()).capacity);
  EXPECT_TRUE(HasCause(backup.Claim(disk_bytes), Cause::kDiskFull));
}

TEST_F(UploadRoomTest, UploadsThatCrowdEachOtherOutAllGetThroughWithinTheBudget) {
  // Each needs half the budget, and starts again at once when it is refused.
  std::vector<std::unique_ptr<Share>> open;
  for (int i = 0; i < 20; ++i) open.push_back(std::make_unique<Share>(room_, kQuestion));
  std::mt19937 random(1);
  int refusals = 0;
  for (int step = 0; step < 20'000 && !open.empty(); ++step) {
    std::unique_ptr<Share>& share = open[random() % open.size()];
    if (const absl::Status status = Send(*share, 25); !status.ok()) {
      ASSERT_TRUE(IsOverloaded(status)) << status;
      share = std::make_unique<Share>(room_, kQuestion);
      ++refusals;
    } else if (FileSize(*share) == 500) {
      share.reset();
      std::erase(open, nullptr);
    }
    int64_t bytes = 0;
    for (const auto& other : open) bytes += FileSize(*other);
    ASSERT_LE(bytes, 1000);
  }
  EXPECT_GT(refusals, 0);
  EXPECT_TRUE(open.empty());
  EXPECT_EQ(room_.claimed_bytes(), 0);
}

TEST(GateTest, TheFirstRankPassesThoseWhoCameEarlier) {
  Gate gate(1, std::chrono::hours(1));
  std::string order;
  std::vector<std::jthread> callers;
  const auto call = [&](char name, Gate::Rank rank) {
    const auto work = [&order, name] {
      order += name;
      return absl::OkStatus();
    };
    callers.emplace_back([&gate, work, rank] { Must(gate.Run(NeverCancelled, work, rank)); });
    Await([&] { return gate.waiting_count() == callers.size(); });
  };
  Must(gate.Run(NeverCancelled, [&] {
    call('c', Gate::Rank::kOrdinary);
    call('a', Gate::Rank::kFirst);
    call('d', Gate::Rank::kOrdinary);
    call('b', Gate::Rank::kFirst);
    return absl::OkStatus();
  }));
  callers.clear();
  EXPECT_EQ(order, "abcd");
}

}  // namespace
}  // namespace akin
