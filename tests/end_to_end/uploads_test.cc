#include <fstream>
#include <list>

#include "common/limits.h"
#include "common/metadata.h"
#include "tests/support/watched_server.h"

namespace akin {
namespace {

using UploadsTest = WatchedServerTest;

// A Describe that has sent so many mebibytes, and is still open.
struct OpenQuestion {
  OpenQuestion(v1::Akin::Stub& stub, int mebibytes) : writer(stub.Describe(&context, &response)) {
    v1::DescribeRequest request;
    request.mutable_header();
    writer->Write(request);
    request.set_audio(std::string(1 << 20, '\0'));
    for (int i = 0; i < mebibytes; ++i) writer->Write(request);
  }

  grpc::ClientContext context;
  v1::Description response;
  std::unique_ptr<grpc::ClientWriter<v1::DescribeRequest>> writer;
};

TEST_F(UploadsTest, QuestionsLeaveSomeTransfersToWriters) {
  Start();
  std::list<OpenQuestion> questions;
  for (int i = 0; i < 256; ++i) questions.emplace_back(*stub_, 0);
  Await([&] { return Metric("akin_request_seconds_count{call=\"Describe\"}") == 256 - 192; });
  EXPECT_EQ(Metric("akin_open_transfers"), 192);
  EXPECT_EQ(server_->Add(song_).id(), 1);
  EXPECT_EQ(Metric("akin_open_transfers"), 192);
}

TEST_F(UploadsTest, QuestionsNeitherFillASmallDiskNorKeepAWriterFromIt) {
  if (Execute({"unshare", "--map-root-user", "--mount", "true"}).exit_status != 0)
    GTEST_SKIP() << "no mount namespace can be made, for a small disk";
  const std::string disk = folder_ / "disk";
  std::filesystem::create_directory(disk);
  const Process server({"unshare", "--map-root-user", "--mount", "sh", "-c",
                        R"(mount -t tmpfs -o size=300m disk "$0" && exec "$@")", disk,
                        std::string(AKIN_BUILD "/bin/akin-server"), "--db", disk + "/library.db",
                        "--listen", "127.0.0.1:0"});
  const std::string address = server.AwaitLine("listening on ");
  const auto stub = v1::Akin::NewStub(PlainChannel(address));
  const auto free_mebibytes = [&] {
    return std::filesystem::space(absl::StrCat("/proc/", server.pid(), "/root", disk)).available >>
           20;
  };
  const uintmax_t at_start = free_mebibytes();

  OpenQuestion too_large(*stub, 200);
  EXPECT_TRUE(Holds(too_large.writer->Finish().error_message(), "disk is full"));
  EXPECT_FALSE(too_large.context.GetServerTrailingMetadata().contains(kRetryAfterKey));

  OpenQuestion first(*stub, 100);
  Await([&] { return free_mebibytes() <= at_start - 100; });
  OpenQuestion second(*stub, 100);
  EXPECT_TRUE(Holds(second.writer->Finish().error_message(), "busy"));
  EXPECT_TRUE(second.context.GetServerTrailingMetadata().contains(kRetryAfterKey));

  v1::AddRequest::Header header;
  header.mutable_source()->set_uri("test:padded");
  ConnectionOptions writer;
  writer.address = address;
  EXPECT_TRUE(Must(Connection::Create(writer)).Upload(header, Padded()).ok());
  first.writer->WritesDone();
  EXPECT_TRUE(Holds(first.writer->Finish().error_message(), "busy"));
  EXPECT_TRUE(first.context.GetServerTrailingMetadata().contains(kRetryAfterKey));
}

TEST_F(UploadsTest, AScanOfThisUserLendsItsFilesInsteadOfSendingThem) {
  Start();
  const auto written_bytes = [&] {
    const std::string io = ReadProc(server_->process().pid(), "io");
    return std::stoll(io.substr(io.find("wchar:") + 6));
  };
  const int64_t before = written_bytes();
  const std::string padded = Padded();
  EXPECT_EQ(server_->Cli({"add", padded}).exit_status, 0);
  EXPECT_LT(written_bytes() - before, 50 << 20);
  server_->Add(padded);
  EXPECT_GT(written_bytes() - before, 100 << 20);
  EXPECT_TRUE(Holds(server_->Cli({"duplicates"}).out, "padded.wav"));
}

TEST_F(UploadsTest, ALentFileThatChangesMeanwhileIsNotStored) {
  Start();
  const std::string growing = folder_.Write("growing.wav", Contents(song_));
  const pid_t decoder = server_->process().Children().at(0);
  kill(decoder, SIGSTOP);
  Process scan({"akin", "--server", server_->api().address(), "add", growing});
  Await([&] { return AwaitsDecoder(); });
  std::ofstream(growing, std::ios::app) << std::string(1000, 'x');
  kill(decoder, SIGCONT);
  const Outcome outcome = scan.Wait();
  EXPECT_EQ(outcome.exit_status, 1);
  EXPECT_TRUE(Holds(outcome.err, "still being written"));
  EXPECT_TRUE(server_->List().empty());
  EXPECT_EQ(server_->Cli({"add", growing}).exit_status, 0);
  EXPECT_EQ(server_->List().size(), 1);
}

TEST_F(UploadsTest, AScanThatLosesItsServerSaysHowToGoOn) {
  Start();
  kill(server_->process().Children().at(0), SIGSTOP);
  Process scan({"akin", "--server", server_->api().address(), "add", song_});
  Await([&] { return AwaitsDecoder(); });
  server_->process().Stop(SIGKILL);
  const Outcome outcome = scan.Wait();
  EXPECT_EQ(outcome.exit_status, 1);
  EXPECT_TRUE(Holds(outcome.err, "the same command goes on from there"));
}

TEST_F(UploadsTest, APieceOfFourMebibytesFitsBesideTheLargestHeader) {
  Start();
  v1::AddRequest request;
  v1::AddRequest::Header& header = *request.mutable_header();
  header.mutable_source()->set_uri(std::string(kMaxUriBytes, 'u'));
  for (int i = 0; i < kMaxEarlierUris; ++i) header.add_moved_from(std::string(kMaxUriBytes, 'm'));
  for (int number = 1; number <= kMaxCuts; ++number) {
    v1::Cut& cut = *header.add_cuts();
    cut.set_number(number);
    cut.mutable_range()->set_start_seconds(200 * (number - 1));
    cut.mutable_range()->set_end_seconds(200 * number);
    v1::TagEdits& tags = *cut.mutable_tags();
    for (std::string* tag : {tags.mutable_title(), tags.mutable_artist(), tags.mutable_album(),
                             tags.mutable_genre()}) {
      tag->assign(kMaxTagBytes, 't');
    }
  }
  request.set_audio(Contents(song_));
  request.mutable_audio()->resize(4 << 20);
  Must(CallRaw(server_->api().address(), "/akin.v1.Akin/Add", request.SerializeAsString()));
  EXPECT_EQ(server_->List().size(), 1);
}

TEST_F(UploadsTest, AMalformedPieceDoesNotPassForTheEndOfTheFile) {
  Start();
  v1::AddRequest request;
  request.mutable_header()->mutable_source()->set_uri("test:half");
  request.set_audio(Contents(song_));
  grpc::ClientContext context;
  v1::AddResponse response;
  const auto writer = stub_->Add(&context, &response);
  writer->Write(request);
  request.mutable_header()->mutable_source()->set_uri("not UTF-8: \xFF");
  writer->WriteLast(request, {});
  EXPECT_EQ(writer->Finish().error_code(), grpc::INVALID_ARGUMENT);
  EXPECT_TRUE(server_->List().empty());
}

}  // namespace
}  // namespace akin
