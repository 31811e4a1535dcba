#include <unistd.h>

#include "common/hatch.h"
#include "common/metadata.h"
#include "tests/support/programs.h"
#include "tests/support/raw_calls.h"
#include "tests/support/synthetic_audio.h"

namespace akin {
namespace {

Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// These users of every Debian system play the parts: `daemon` owns the server, and `bin` and
// `nobody` are others.
class OwnerTest : public testing::Test {
 protected:
  void SetUp() override {
    if (Execute(As("daemon") + Arguments{"true"}).exit_status != 0)
      GTEST_SKIP() << "only root can run programs as other users";
  }

  // It may still use root's files, wherever the build is.
  static Arguments As(const std::string& user) {
    return {"setpriv",         "--reuid=" + user,          "--regid=nogroup",
            "--clear-groups",  "--inh-caps=+dac_override", "--ambient-caps=+dac_override",
            "--pdeathsig=KILL"};
  }

  void Start(const Arguments& options, const Arguments& launcher = As("daemon")) {
    server_.emplace(launcher + Arguments{kServer, "--db", folder_ / "library.db"} + options);
    address_ = server_->AwaitLine("listening on ");
  }

  Outcome Cli(const std::string& user, const Arguments& arguments) const {
    return Execute(As(user) + Arguments{kClient, "--server", address_} + arguments);
  }

  // The status, and then the body.
  static std::string Get(const std::string& user, const std::string& url) {
    constexpr char kFetch[] = R"(
import http.client, sys, urllib.parse
url = urllib.parse.urlsplit(sys.argv[1])
connection = http.client.HTTPConnection(url.netloc)
connection.request("GET", url.path)
answer = connection.getresponse()
print(answer.status, answer.read()))";
    return Execute(As(user) + Arguments{"/usr/bin/python3", "-c", kFetch, url}).out;
  }

  TempFolder folder_;
  std::optional<Process> server_;
  std::string address_;
};

TEST_F(OwnerTest, NoFileIsLentToAnotherUsersServer) {
  Start({"--listen", "127.0.0.1:0"});
  const std::string song = folder_.Write("song.wav", Wav({Music(Style::kPiano, 1, 2)}));
  const auto stub = v1::Akin::NewStub(PlainChannel(address_));
  grpc::ClientContext context;
  v1::Info info;
  ASSERT_TRUE(stub->GetInfo(&context, {}, &info).ok());
  const grpc::string_ref name = context.GetServerTrailingMetadata().find(kHatchKey)->second;
  EXPECT_FALSE(Loan::Offer({name.data(), name.size()}, Must(OpenForReading(song)).get()));
  EXPECT_EQ(Cli("root", {"add", song}).exit_status, 0);
}

TEST_F(OwnerTest, WithoutTokensOnlyTheOwnerAndRootAreServed) {
  const std::string song = folder_.Write("song.wav", Wav({Music(Style::kPiano, 1, 2)}));
  Arguments hosts = {"127.0.0.1", "127.0.0.2"};
  if (Holds(ReadProc(getpid(), "net/if_inet6"), " lo"))
    hosts = hosts + Arguments{"[::1]", "[::ffff:127.0.0.1]"};
  for (const std::string& host : hosts) {
    SCOPED_TRACE(host);
    // On loopback, --insecure has nothing to allow.
    Start({"--listen", host + ":0", "--metrics", host + ":0", "--insecure"});
    EXPECT_EQ(Cli("daemon", {"add", song}).exit_status, 0);
    for (const char* stranger : {"bin", "nobody"}) {
      const Outcome refused = Cli(stranger, {"remove", "1"});
      EXPECT_EQ(refused.exit_status, 1);
      EXPECT_TRUE(Holds(refused.err, "serves only the user daemon. Its owner can admit a group"));
      EXPECT_FALSE(Holds(refused.err, "AKIN_TOKEN"));
    }
    EXPECT_TRUE(Holds(Cli("root", {"list"}).out, "song.wav"));
    const std::string metrics = "http://" + server_->AwaitLine("metrics on ") + "/metrics";
    EXPECT_TRUE(Holds(Get("daemon", metrics), R"(akin_failures_total{cause="access"} 2)"));
    EXPECT_TRUE(Holds(Get("bin", metrics), R"("code":403,"message":"the server has no tokens)"));
  }
}

TEST_F(OwnerTest, AGroupAdmitsItsPrimaryAndSupplementaryMembers) {
  if (Execute({"unshare", "--mount", "true"}).exit_status != 0)
    GTEST_SKIP() << "no mount namespace can be made, for a list of groups of the test's own";
  // 65534 is the primary group of `nobody`.
  const std::string groups = folder_.Write("group", "listeners:x:65534:bin\n");
  Start({"--listen", "127.0.0.1:0", "--allow-group", "listeners"},
        Arguments{"unshare", "--mount", "sh", "-c", R"(mount --bind "$0" /etc/group; exec "$@")",
                  groups, "setpriv", "--reuid=daemon", "--inh-caps=+dac_override",
                  "--ambient-caps=+dac_override", "--pdeathsig=KILL"});
  for (const char* member : {"daemon", "bin", "nobody"})
    EXPECT_EQ(Cli(member, {"info"}).exit_status, 0) << member;
  EXPECT_TRUE(Holds(Cli("sys", {"info"}).err, "sudo usermod -aG listeners"));
  EXPECT_TRUE(Holds(Execute({kServer, "--db", folder_ / "other.db", "--listen", "127.0.0.1:0",
                             "--allow-group", "no such"})
                        .err,
                    "there is no group named"));
}

TEST_F(OwnerTest, AUserNamespaceDoesNotMakeStrangersTheOwner) {
  if (Execute({"unshare", "--map-root-user", "true"}).exit_status != 0)
    GTEST_SKIP() << "no user namespace can be made";
  Start({"--listen", "127.0.0.1:0"}, {"unshare", "--map-root-user"});
  EXPECT_EQ(Cli("root", {"info"}).exit_status, 0);
  EXPECT_EQ(Cli("bin", {"info"}).exit_status, 1);
  EXPECT_TRUE(Holds(server_->Log(), "no id in this user namespace"));
  // Here every stranger would show as the owner.
  EXPECT_TRUE(Holds(Execute({"unshare", "--map-user=65534", kServer, "--db", folder_ / "other.db",
                             "--listen", "127.0.0.1:0"})
                        .err,
                    "cannot tell which user connects"));
}

TEST_F(OwnerTest, CredentialsOrAnOpenNetworkAdmitOthersButThePageStaysItsOwners) {
  Start({"--listen", "0.0.0.0:0", "--insecure"});
  EXPECT_EQ(Cli("bin", {"info"}).exit_status, 0);

  const std::string keys = folder_ / "keys";
  Execute({kServer, "init", keys});
  const Arguments tls = {"--listen",         "127.0.0.1:0", "--tls-cert",
                         keys + "/cert.pem", "--tls-key",   keys + "/key.pem"};
  const Arguments info = {"--ca", keys + "/cert.pem", "info"};
  Start(tls);
  EXPECT_EQ(Cli("daemon", info).exit_status, 0);
  EXPECT_TRUE(Holds(Cli("bin", info).err, "serves only"));
  Start(tls + Arguments{"--client-ca", keys + "/cert.pem"});
  EXPECT_EQ(Cli("bin", info + Arguments{"--cert", keys + "/cert.pem", "--key", keys + "/key.pem"})
                .exit_status,
            0);

  Start({"--listen", "127.0.0.1:0", "--read-token-file", keys + "/read.token"});
  const Process page(As("bin") + Arguments{kClient, "--server", address_, "--token-file",
                                           keys + "/read.token", "ui", "--port", "0"});
  const std::string url = page.AwaitLine("the page is at ");
  EXPECT_TRUE(Get("bin", url).starts_with("200"));
  EXPECT_TRUE(Get("root", url).starts_with("200"));
  EXPECT_TRUE(
      Holds(Get("daemon", url), R"("code":403,"message":"this page is only for the user bin)"));
}

}  // namespace
}  // namespace akin
