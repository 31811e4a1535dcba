#include "common/peer.h"

#include <sys/socket.h>
#include <unistd.h>

#include "common/sockets.h"
#include "tests/support/expect.h"

namespace akin {
namespace {

TEST(AddressTest, LoopbackIsKnownInEverySpelling) {
  for (const char* host : {"localhost", "127.3.2.1", "::1", "0:0::1", "::ffff:127.0.0.1"})
    EXPECT_TRUE((Address{host, 1}.IsLoopback())) << host;
  for (const char* host : {"0.0.0.0", "::", "::ffff:10.0.0.127", "::127.0.0.1", "127.example"})
    EXPECT_FALSE((Address{host, 1}.IsLoopback())) << host;
}

// The host that listens, and the client's spelling of it.
class PeerTest : public testing::TestWithParam<std::pair<const char*, const char*>> {};

TEST_P(PeerTest, TheUserIsToldOnlyWhileTheSocketIsEstablished) {
  Address local{GetParam().first, 0};
  const absl::StatusOr<UniqueFd> listener = ListenOn(local);
  if (!listener.ok()) GTEST_SKIP() << listener.status();
  UniqueFd client = Must(ConnectTo({GetParam().second, local.port}));
  const uid_t user = geteuid() == 0 ? 4711 : geteuid();
  ASSERT_EQ(fchown(client.get(), user, -1), 0);
  UniqueFd accepted;
  while (accepted.get() < 0) accepted = UniqueFd(accept(listener->get(), nullptr, nullptr));
  const Address peer = Must(PeerAddressOf(accepted.get()));
  EXPECT_EQ(Must(UserOfPeer(peer, local)), user);
  // No connection comes from the listener's port, but the kernel finds the listener.
  EXPECT_FALSE(UserOfPeer(local, local).ok());
  client = UniqueFd();
  EXPECT_FALSE(UserOfPeer(peer, local).ok());
}

INSTANTIATE_TEST_SUITE_P(Families, PeerTest,
                         testing::Values(std::pair("127.0.0.1", "127.0.0.1"),
                                         std::pair("127.0.0.1", "::ffff:127.0.0.1"),
                                         std::pair("::ffff:127.0.0.2", "127.0.0.2"),
                                         std::pair("::1", "::1")));

}  // namespace
}  // namespace akin
