#pragma once

#include <httplib.h>
#include <sys/syscall.h>

#include <csignal>

#include "tests/support/programs.h"
#include "tests/support/raw_calls.h"
#include "tests/support/synthetic_audio.h"

namespace akin {

// A server whose metrics and decoder a test can reach.
class WatchedServerTest : public testing::Test {
 protected:
  void Start(Arguments options = {}, const ConnectionOptions& client = {}) {
    options.insert(options.end(), {"--analyses", "1", "--metrics", "127.0.0.1:0"});
    server_.emplace(folder_ / "library.db", options, client);
    stub_ = v1::Akin::NewStub(PlainChannel(server_->api().address()));
  }

  double Metric(const std::string& name) {
    const auto page =
        httplib::Client("http://" + server_->process().AwaitLine("metrics on ")).Get("/metrics");
    const size_t at = page->body.find("\n" + name + " ");
    return at == std::string::npos ? 0 : std::stod(page->body.substr(at + name.size() + 2));
  }

  // Stops the decoder of additions, and returns an upload that it has been given.
  std::unique_ptr<OpenUpload> Jam(std::chrono::milliseconds deadline = std::chrono::minutes(10)) {
    decoder_ = server_->process().Children().at(0);
    kill(decoder_, SIGSTOP);
    Await([&] { return Holds(ReadProc(decoder_, "status"), "T (stopped)"); });
    auto upload = std::make_unique<OpenUpload>(*stub_, "test:jammed", Contents(song_), deadline);
    upload->Complete();
    return upload;
  }

  // Whether a thread of the server is waiting for a decoder's answer.
  bool AwaitsDecoder() {
    const std::string tasks = absl::StrCat("/proc/", server_->process().pid(), "/task");
    return std::any_of(std::filesystem::directory_iterator(tasks), {}, [&](const auto& task) {
      return ReadProc(server_->process().pid(),
                      "task/" + task.path().filename().string() + "/syscall")
          .starts_with(absl::StrCat(SYS_recvfrom, " "));
    });
  }

  // The song behind a tag of 112 MiB, which is more than one upload may hold in memory.
  std::string Padded() const {
    return folder_.Write("padded.wav", std::string("ID3\3\0\0\x38\0\0\0", 10) +
                                           std::string(0x38 << 21, '\0') + Contents(song_));
  }

  void ExpectQuestionsAreAnswered() {
    EXPECT_TRUE(IsHealthy(server_->api().address()));
    EXPECT_EQ(server_->Cli({"list"}).exit_status, 0);
    EXPECT_EQ(server_->Cli({"similar", song_}).exit_status, 0);
  }

  TempFolder folder_;
  const std::string song_ = folder_.Write("song.wav", Wav({Music(Style::kPiano, 1, 2)}));
  std::optional<TestServer> server_;
  std::unique_ptr<v1::Akin::Stub> stub_;
  pid_t decoder_ = 0;
};

}  // namespace akin
