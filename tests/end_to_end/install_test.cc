#include "absl/strings/str_replace.h"
#include "tests/support/programs.h"
#include "tests/support/synthetic_audio.h"

namespace akin {
namespace {

class InstallTest : public testing::Test {
 protected:
  InstallTest() { Succeed({"cmake", "--install", AKIN_BUILD, "--prefix", prefix_}); }

  static std::string Succeed(const Arguments& command) {
    const Outcome outcome = Execute(command);
    EXPECT_EQ(outcome.exit_status, 0) << outcome.err;
    return outcome.out + outcome.err;
  }

  void CompileProto() const {
    Succeed({"/usr/bin/protoc", "-I", prefix_ + "/share/akin/proto", "--python_out", folder_.path(),
             "--grpc_out", folder_.path(), "--plugin=protoc-gen-grpc=/usr/bin/grpc_python_plugin",
             "akin/v1/akin.proto"});
  }

  TempFolder folder_;
  const std::string prefix_ = folder_ / "prefix";
};

TEST_F(InstallTest, ThePythonExampleUsesTheInstalledServerAndProto) {
  Succeed({prefix_ + "/bin/akin-server", "init", folder_ / "keys"});
  const Process server({prefix_ + "/bin/akin-server", "--config", folder_ / "keys/server.conf",
                        "--db", folder_ / "library.db", "--listen", "127.0.0.1:0"});
  CompileProto();
  const std::string answer = Succeed(
      {"env", "PYTHONPATH=" + folder_.path(), "AKIN_SERVER=" + server.AwaitLine("listening on "),
       "AKIN_CA=" + folder_ / "keys/cert.pem",
       "AKIN_TOKEN=" + Contents(folder_ / "keys/write.token"), "/usr/bin/python3",
       prefix_ + "/share/doc/akin/examples/similar.py",
       folder_.Write("piano.wav", Wav({Music(Style::kPiano, 1, 4)})),
       folder_.Write("drums.wav", Wav({Music(Style::kDrums, 1, 4)})),
       folder_.Write("more piano.wav", Wav({Music(Style::kPiano, 2, 4)}))});
  EXPECT_LT(answer.find("more%20piano.wav"), answer.find("drums.wav"));
  EXPECT_TRUE(Holds(answer, "drums.wav"));
  EXPECT_TRUE(Holds(answer, "genre: "));
}

TEST_F(InstallTest, ThePythonExampleServesTheOwnerWithoutAToken) {
  const Process server(
      {prefix_ + "/bin/akin-server", "--db", folder_ / "library.db", "--listen", "127.0.0.1:0"});
  CompileProto();
  EXPECT_TRUE(Holds(Succeed({"env", "PYTHONPATH=" + folder_.path(),
                             "AKIN_SERVER=" + server.AwaitLine("listening on "), "/usr/bin/python3",
                             prefix_ + "/share/doc/akin/examples/similar.py",
                             folder_.Write("piano.wav", Wav({Music(Style::kPiano, 1, 4)}))}),
                    "genre: "));
}

TEST_F(InstallTest, TheUnitPassesSystemdsChecks) {
  const std::string unit = folder_.Write(
      "akin.service", absl::StrReplaceAll(Contents(prefix_ + "/lib/systemd/system/akin.service"),
                                          {{"ExecStart=", "ExecStart=" + prefix_ + "/bin/"}}));
  EXPECT_EQ(Succeed({"systemd-analyze", "verify", unit}), "");
  // Without these, the server could not tell who connects, or would serve only itself.
  EXPECT_TRUE(Holds(Contents(unit), " AF_NETLINK "));
  EXPECT_FALSE(Holds(Contents(unit), "PrivateUsers="));
  EXPECT_TRUE(Holds(Contents(unit), "AKIN_SERVER_ALLOW_GROUP=akin"));
  Succeed({"systemd-analyze", "security", "--offline=true", "--threshold=20", unit});
}

TEST_F(InstallTest, TheShellCompletesCommandsAndOptions) {
  const auto complete = [&](const std::string& words) {
    return Succeed({"bash", "-c",
                    R"(PATH=$0/bin:$PATH; . "$0/share/bash-completion/completions/akin"
        COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _akin; echo "${COMPREPLY[*]}")",
                    prefix_, words});
  };
  EXPECT_EQ(complete("akin --server x:1 sim"), "similar\n");
  EXPECT_EQ(complete("akin similar song.mp3 --oth"), "--other-artists\n");
  EXPECT_EQ(complete("akin-server --lis"), "--listen\n");
}

}  // namespace
}  // namespace akin
