#include "common/door.h"

#include <netinet/in.h>
#include <unistd.h>

#include "absl/synchronization/notification.h"
#include "common/sockets.h"
#include "tests/support/expect.h"

namespace akin {
namespace {

TEST(DoorTest, AConnectionThatIsGoneDoesNotPassForTheNextOnItsPort) {
  Address address{"127.0.0.1", 0};
  UniqueFd listener = Must(ListenOn(address));
  sockaddr_in from{};
  sockaddr_in to{};
  socklen_t size = sizeof from;
  {
    const UniqueFd first = Must(ConnectTo(address));
    getsockname(first.get(), reinterpret_cast<sockaddr*>(&from), &size);
    getpeername(first.get(), reinterpret_cast<sockaddr*>(&to), &size);
    const linger reset{.l_onoff = 1, .l_linger = 0};
    setsockopt(first.get(), SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
  }
  const UniqueFd second(socket(AF_INET, SOCK_STREAM, 0));
  if (bind(second.get(), reinterpret_cast<sockaddr*>(&from), size) != 0)
    GTEST_SKIP() << "another program has taken the port";
  ASSERT_EQ(connect(second.get(), reinterpret_cast<sockaddr*>(&to), size), 0);

  const Owners owners = Must(Owners::Create(address.host));
  std::vector<bool> verdicts;
  absl::Notification has_both;
  const Door door(std::move(listener), &owners, [&](int socket, const absl::Status& verdict) {
    close(socket);
    verdicts.push_back(verdict.ok());
    if (verdicts.size() == 2) has_both.Notify();
  });
  has_both.WaitForNotification();
  EXPECT_EQ(verdicts, (std::vector{false, true}));
}

}  // namespace
}  // namespace akin
