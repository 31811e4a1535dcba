#include "common/hatch.h"

#include <poll.h>
#include <unistd.h>

#include "tests/support/expect.h"

namespace akin {
namespace {

class HatchTest : public testing::Test {
 protected:
  Loan Lend(const std::string& contents) {
    const UniqueFd file = Must(OpenForReading(folder_.Write(contents, contents)));
    return Loan::Offer(hatch_.name(), file.get()).value();
  }

  TempFolder folder_;
  Hatch hatch_;
};

TEST_F(HatchTest, EachTicketGivesItsOwnFileOnce) {
  const Loan first = Lend("first");
  const Loan second = Lend("second");
  EXPECT_TRUE(absl::IsAborted(hatch_.Claim("").status()));
  EXPECT_EQ(Must(ReadAt(Must(hatch_.Claim(second.ticket)).get(), 0, 100)), "second");
  EXPECT_EQ(Must(ReadAt(Must(hatch_.Claim(first.ticket)).get(), 0, 100)), "first");
  EXPECT_TRUE(absl::IsAborted(hatch_.Claim(first.ticket).status()));
}

TEST_F(HatchTest, NothingIsLentWhereThereIsNoHatch) {
  const std::string gone = Hatch().name();
  for (const std::string& name : {gone, std::string(), std::string(500, 'a')})
    EXPECT_FALSE(Loan::Offer(name, STDIN_FILENO).has_value());
}

TEST_F(HatchTest, OnlyARegularFileIsTakenAndNoneIsKeptAfterItsLender) {
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  const UniqueFd reader(ends[0]);
  std::optional<Loan> loan = Loan::Offer(hatch_.name(), UniqueFd(ends[1]).get());
  EXPECT_TRUE(absl::IsAborted(hatch_.Claim(loan.value().ticket).status()));
  // The pipe hangs up when the hatch closes the last of its other end.
  pollfd hang_up{reader.get(), 0, 0};
  EXPECT_EQ(poll(&hang_up, 1, 0), 0);
  loan.reset();
  EXPECT_EQ(poll(&hang_up, 1, -1), 1);
}

}  // namespace
}  // namespace akin
