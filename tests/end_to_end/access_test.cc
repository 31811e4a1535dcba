#include <sys/stat.h>

#include <csignal>

#include "absl/strings/ascii.h"
#include "server/edge/calls.h"
#include "tests/support/programs.h"
#include "tests/support/raw_calls.h"
#include "tests/support/synthetic_audio.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

class AccessTest : public testing::Test {
 protected:
  AccessTest() { EXPECT_EQ(Execute({"akin-server", "init", keys_}).exit_status, 0); }

  std::string Key(const std::string& name) const { return keys_ + "/" + name; }
  std::string Token(const std::string& role) const {
    return std::string(absl::StripAsciiWhitespace(Contents(Key(role + ".token"))));
  }
  Arguments TokenFiles() const {
    return {"--read-token-file", Key("read.token"), "--write-token-file", Key("write.token")};
  }
  std::string Refusal(Arguments options) const {
    options.insert(options.begin(), {"akin-server", "--db", database_});
    const Outcome outcome = Execute(options);
    EXPECT_NE(outcome.exit_status, 0);
    return outcome.err;
  }

  TempFolder folder_;
  const std::string keys_ = folder_ / "my keys";
  const std::string database_ = folder_ / "library.db";
};

TEST_F(AccessTest, EveryCallOfTheServiceHasARoleAndEnforcesIt) {
  TestServer server(database_, TokenFiles());
  const auto& service = *v1::Info::descriptor()->file()->FindServiceByName("Akin");
  EXPECT_EQ(Calls().size(), service.method_count());
  const std::string proto = Contents(AKIN_SOURCE "/proto/akin/v1/akin.proto");
  for (int i = 0; i < service.method_count(); ++i) {
    const std::string& name = service.method(i)->name();
    SCOPED_TRACE(name);
    const auto code = [&](const std::string& authorization) {
      return CallRaw(server.api().address(), "/akin.v1.Akin/" + name, "", authorization)
          .status()
          .code();
    };
    const auto call = std::ranges::find(Calls(), service.method(i), &Call::method);
    ASSERT_NE(call, Calls().end()) << "the table of calls lacks it";
    const size_t end = proto.find("rpc " + name + "(");
    const bool is_marked = proto.rfind("// WRITE.", end) + 1 > proto.rfind("\n\n", end) + 1;
    EXPECT_EQ(call->right, is_marked ? Right::kWrite : Right::kRead);
    EXPECT_EQ(call->queue == Queue::kAdditions || call->queue == Queue::kQuestions,
              call->method->input_type()->FindFieldByName("audio") != nullptr);
    for (const std::string& wrong :
         Arguments{"", "Bearer", Token("write"), "Bearer " + Token("write") + "0",
                   "Bearer " + Token("write").substr(1)}) {
      EXPECT_EQ(code(wrong), absl::StatusCode::kUnauthenticated);
    }
    const auto is_let_in = [](absl::StatusCode outcome) {
      return outcome != absl::StatusCode::kUnauthenticated &&
             outcome != absl::StatusCode::kPermissionDenied &&
             outcome != absl::StatusCode::kUnimplemented;
    };
    EXPECT_EQ(is_let_in(code("bearer " + Token("read"))), !is_marked);
    EXPECT_TRUE(is_let_in(code("Bearer " + Token("write"))));
  }
  EXPECT_TRUE(IsHealthy(server.api().address()));
  const std::string log = server.process().Stop(SIGTERM).err;
  EXPECT_TRUE(Holds(log, "Add PERMISSION_DENIED"));
  for (const char* role : {"read", "write"}) EXPECT_FALSE(Holds(log, Token(role).substr(1, 20)));
}

TEST_F(AccessTest, WhatInitMakesServesTheNetworkOverTls) {
  Process server(
      {"akin-server", "--config", Key("server.conf"), "--db", database_, "--listen", "0.0.0.0:0"});
  const std::string address = "localhost:" + server.AwaitLine("listening on 0.0.0.0:");
  const std::string song = folder_.Write("song.wav", Wav({Music(Style::kPiano, 1, 2)}));
  const auto run = [&](const std::string& authority, const std::string& token,
                       const Arguments& command) {
    Arguments all = {"env",  "AKIN_CA=" + authority, "AKIN_TOKEN=" + token, kClient, "--server",
                     address};
    all.insert(all.end(), command.begin(), command.end());
    return Execute(all);
  };
  EXPECT_TRUE(
      Holds(run(Key("cert.pem"), Token("read"), {"add", song}).err, "needs the read-write token"));
  EXPECT_EQ(run(Key("cert.pem"), Token("write"), {"add", song}).exit_status, 0);
  EXPECT_TRUE(Holds(run(Key("cert.pem"), Token("read"), {"list"}).out, "song.wav"));
  EXPECT_TRUE(Holds(run(Key("cert.pem"), "", {"list"}).err, "AKIN_TOKEN"));
  EXPECT_TRUE(Holds(run("", Token("read"), {"list"}).err, "needs --ca"));
  Execute({"akin-server", "init", folder_ / "other"});
  EXPECT_TRUE(Holds(run(folder_ / "other/cert.pem", Token("read"), {"list"}).err, "with TLS"));

  for (const std::string& file :
       {Key("key.pem"), Key("write.token"), database_, database_ + "-wal", database_ + "-shm"}) {
    EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write)
        << file;
  }
  const std::string before = Token("write");
  EXPECT_TRUE(Holds(Execute({"akin-server", "init", keys_}).err, "exists"));
  EXPECT_EQ(Token("write"), before);
}

TEST_F(AccessTest, ClientCertificatesAdmitOnlyTheirHolders) {
  const std::string own = folder_ / "client";
  Execute({"akin-server", "init", own});
  const TestServer server(database_, {"--tls-cert", Key("cert.pem"), "--tls-key", Key("key.pem"),
                                      "--client-ca", own + "/cert.pem"});
  const auto status = [&](const std::string& identity) {
    return server
        .Cli({"--ca", Key("cert.pem"), "--cert", identity + "/cert.pem", "--key",
              identity + "/key.pem", "info"})
        .exit_status;
  };
  EXPECT_EQ(status(own), 0);
  EXPECT_EQ(status(keys_), 1);
  EXPECT_EQ(server.Cli({"--ca", Key("cert.pem"), "info"}).exit_status, 1);
}

TEST_F(AccessTest, HalfAnArrangementIsRefused) {
  const std::string everywhere = "--listen=0.0.0.0:0";
  const std::string nearby = "--listen=127.0.0.1:0";
  EXPECT_TRUE(Holds(Refusal({everywhere, "--write-token-file", Key("write.token")}),
                    "needs TLS and a token"));
  EXPECT_TRUE(
      Holds(Refusal({everywhere, "--tls-cert", Key("cert.pem"), "--tls-key", Key("key.pem")}),
            "needs TLS and a token"));
  EXPECT_TRUE(Holds(Refusal({nearby, "--metrics=0.0.0.0:0"}), "needs TLS and a token"));
  EXPECT_TRUE(Holds(Refusal({nearby, "--tls-cert", Key("cert.pem")}), "both"));
  EXPECT_TRUE(
      Holds(Refusal({nearby, "--tls-cert", Key("cert.pem"), "--tls-key", Key("read.token")}),
            "not a private key"));
  for (const auto& [text, cause] :
       {std::pair("\n", "holds no token"), {"hunter2", "fewer than 16"}}) {
    folder_.Write("my keys/read.token", text);
    EXPECT_TRUE(Holds(Refusal({nearby, "--read-token-file", Key("read.token")}), cause));
  }
  chmod(Key("write.token").c_str(), 0644);
  EXPECT_TRUE(Holds(Refusal({nearby, "--write-token-file", Key("write.token")}), "chmod 600"));
  EXPECT_TRUE(
      Holds(Execute({"env", "AKIN_SERVER_WRITE_TOKEN=", kServer, "--db", database_, nearby}).err,
            "holds no token"));
}

TEST_F(AccessTest, ClearTextBeyondLoopbackTakesConsentAtBothEnds) {
  Process server({"env", "AKIN_SERVER_READ_TOKEN=" + Token("read"), kServer, "--db", database_,
                  "--listen", "0.0.0.0:0", "--insecure"});
  Arguments command = {"akin",         "--server",        server.AwaitLine("listening on "),
                       "--token-file", Key("read.token"), "info"};
  EXPECT_TRUE(Holds(Execute(command).err, "in clear text"));
  command.emplace_back("--insecure");
  EXPECT_EQ(Execute(command).exit_status, 0);
}

TEST_F(AccessTest, AFlagBeatsTheEnvironmentWhichBeatsTheConfigFile) {
  const std::string config = folder_.Write("server.conf",
                                           "\xEF\xBB\xBFListen = 127.0.0.1:0\r\n\r\n# "
                                           "Mine\r\nanalyses=3\r\nqueue_seconds = 5\r\ndb = \"" +
                                               database_ + "\"\r\n");
  const auto slots = [&](const std::string& variable, const Arguments& flags) {
    Arguments command = {"env", "AKIN_SERVER_CONFIG=" + config, "AKIN_SERVER_ANALYSES=" + variable,
                         kServer};
    command.insert(command.end(), flags.begin(), flags.end());
    const Process server(command);
    return Execute({"akin", "--json", "--server", server.AwaitLine("listening on "), "info"}).out;
  };
  EXPECT_TRUE(Holds(slots("", {}), "\"analysisSlots\":3"));
  EXPECT_TRUE(Holds(slots("4", {}), "\"analysisSlots\":4"));
  EXPECT_TRUE(Holds(slots("4", {"--analyses", "5"}), "\"analysisSlots\":5"));
  EXPECT_TRUE(Holds(Refusal({"--listen=127.0.0.1:0", "--config",
                             folder_.Write("typo.conf", "write-tokn-file = x")}),
                    "write-tokn-file"));
  EXPECT_TRUE(Holds(Refusal({"--listen=127.0.0.1:0", "--config", folder_ / "missing.conf"}),
                    "missing.conf"));
}

}  // namespace
}  // namespace akin
