#include <sys/resource.h>

#include <list>

#include "tests/support/watched_server.h"

namespace akin {
namespace {

using absl::StatusCode;
using LimitsTest = WatchedServerTest;

TEST_F(LimitsTest, ACrashOfTheDecoderFailsOneRequest) {
  Start();
  const auto upload = Jam();
  EXPECT_TRUE(Holds(ReadProc(decoder_, "status"), "Seccomp:\t2"));
  EXPECT_EQ(ReadProc(decoder_, "environ"), "");
  Await([&] { return AwaitsDecoder(); });
  kill(decoder_, SIGKILL);
  EXPECT_TRUE(Fails(upload->Finish(), StatusCode::kInternal, "the decoder crashed"));
  EXPECT_EQ(server_->Add(song_).id(), 1);
  EXPECT_EQ(Metric("akin_failures_total{cause=\"decoder\"}"), 1);
  EXPECT_EQ(Metric("akin_requests_total{call=\"Add\",code=\"OK\"}"), 1);
  EXPECT_EQ(Metric("akin_request_seconds_count{call=\"Add\"}"), 2);
  EXPECT_EQ(Metric("akin_tracks"), 1);

  // One that dies between two files costs nothing.
  decoder_ = server_->process().Children().at(0);
  kill(decoder_, SIGKILL);
  Await([&] { return Holds(ReadProc(decoder_, "status"), "zombie"); });
  EXPECT_EQ(server_->Add(song_).id(), 1);
}

TEST_F(LimitsTest, AHangOfTheDecoderFailsOneRequest) {
  Start({"--decoder-seconds", "2"});
  EXPECT_TRUE(Fails(Jam()->Finish(), StatusCode::kInternal, "the decoder hung"));
  EXPECT_EQ(ReadProc(decoder_, "status"), "");
  EXPECT_EQ(server_->Add(song_).id(), 1);
}

TEST_F(LimitsTest, ADeadlineOrACancellationStopsTheWork) {
  Start({"--decoder-seconds", "3600"});
  const auto upload = Jam();
  Await([&] { return AwaitsDecoder(); });
  OpenUpload queued(*stub_, "test:late", Contents(song_), std::chrono::milliseconds(500));
  queued.Complete();
  EXPECT_TRUE(absl::IsDeadlineExceeded(queued.Finish()));
  Await([&] { return Metric("akin_open_transfers") == 1; });
  upload->Cancel();
  EXPECT_TRUE(absl::IsCancelled(upload->Finish()));
  Await([&] { return ReadProc(decoder_, "status").empty(); });
  EXPECT_TRUE(server_->List().empty());
}

TEST_F(LimitsTest, OverloadIsRefusedWhileQuestionsGoOnAndTheCliRetries) {
  Start({"--queue-seconds", "1", "--decoder-seconds", "3600"});
  const auto jammed = Jam();
  Await([&] { return AwaitsDecoder(); });
  OpenUpload refused(*stub_, "test:refused", Contents(song_));
  refused.Complete();
  EXPECT_TRUE(Fails(refused.Finish(), StatusCode::kResourceExhausted, "busy"));
  EXPECT_TRUE(refused.was_told_to_retry());
  ExpectQuestionsAreAnswered();

  Process cli({"akin", "--server", server_->api().address(), "add", song_});
  Await([&] { return Metric("akin_queue_length{queue=\"additions\"}") == 1; });
  Await([&] { return Metric("akin_failures_total{cause=\"overload\"}") >= 2; });
  kill(decoder_, SIGCONT);
  Must(jammed->Finish());
  EXPECT_EQ(cli.Wait().exit_status, 0);
  EXPECT_EQ(server_->List().size(), 2);
}

TEST_F(LimitsTest, StalledUploadsStarveNobody) {
  Start();
  std::list<OpenUpload> stalled;
  for (int i = 0; i < 300; ++i) stalled.emplace_back(*stub_, "test:stalled", "RIFF");
  Await([&] { return Metric("akin_open_transfers") == 256; });
  ExpectQuestionsAreAnswered();
  EXPECT_EQ(server_->Add(song_).id(), 1);
  for (OpenUpload& upload : stalled) {
    upload.Cancel();
    EXPECT_FALSE(upload.Finish().ok());
  }
}

TEST_F(LimitsTest, AnIdleUploadIsEndedAndAHugeOneRefusedAtItsHeader) {
  Start({"--idle-seconds", "1"});
  EXPECT_TRUE(absl::IsCancelled(OpenUpload(*stub_, "test:idle", Contents(song_)).Finish()));
  v1::AddRequest::Header header;
  header.mutable_source()->set_uri("test:huge");
  header.set_size_bytes(int64_t{9} << 30);
  EXPECT_TRUE(Fails(server_->api().Upload(header, song_), StatusCode::kOutOfRange, "8 GiB"));
  EXPECT_TRUE(server_->List().empty());
}

TEST_F(LimitsTest, AnUploadTooLargeForMemoryArrivesWhole) {
  Start();
  const auto describe = [&](const std::string& file) {
    return Must(server_->api().Upload(v1::DescribeRequest::Header(), file)).recording();
  };
  EXPECT_EQ(describe(Padded()), describe(song_));
}

TEST_F(LimitsTest, SigtermLetsRunningCallsFinish) {
  Start();
  const auto upload = Jam();
  Await([&] { return AwaitsDecoder(); });
  kill(server_->process().pid(), SIGTERM);
  Await([&] { return !IsHealthy(server_->api().address()); });
  kill(decoder_, SIGCONT);
  Must(upload->Finish());
  EXPECT_EQ(server_->process().Wait().exit_status, 0);
  Start();
  EXPECT_EQ(server_->List().size(), 1);
}

TEST_F(LimitsTest, AFullDiskFailsWritesAndLeavesReadsWorking) {
  Start();
  server_->Add(song_);
  const std::string other = folder_.Write("other.wav", Wav({Music(Style::kDrums, 1, 2)}));
  // No file may grow past this, as on a full disk.
  rlimit room{std::filesystem::file_size(folder_ / "library.db-wal"), RLIM_INFINITY};
  prlimit(server_->process().pid(), RLIMIT_FSIZE, &room, nullptr);
  v1::AddRequest::Header header;
  absl::Status status;
  size_t stored = 0;
  while (status.ok()) {
    header.mutable_source()->set_uri(absl::StrCat("test:", ++stored));
    status = server_->api().Upload(header, other).status();
  }
  EXPECT_TRUE(Fails(status, StatusCode::kResourceExhausted, "disk is full"));
  EXPECT_EQ(server_->List().size(), stored);
  ExpectQuestionsAreAnswered();

  room.rlim_cur = RLIM_INFINITY;
  prlimit(server_->process().pid(), RLIMIT_FSIZE, &room, nullptr);
  Must(server_->api().Upload(header, other));
  EXPECT_EQ(server_->Cli({"check"}).exit_status, 0);
}

}  // namespace
}  // namespace akin
