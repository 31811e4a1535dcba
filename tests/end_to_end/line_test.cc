#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>

#include "tests/support/watched_server.h"

namespace akin {
namespace {

using absl::StatusCode;
using LineTest = WatchedServerTest;

ConnectionOptions WithPatience(std::chrono::seconds patience) {
  ConnectionOptions options;
  options.patience = patience;
  return options;
}

TEST_F(LineTest, AClientGivesUpOnASilentServer) {
  Start({}, WithPatience(std::chrono::seconds(4)));
  const Connection& api = server_->api();
  const std::string large = Padded();
  const auto expect_outage = [&](const absl::Status& status) {
    EXPECT_TRUE(Fails(status, StatusCode::kUnavailable, api.address()));
    kill(server_->process().pid(), SIGCONT);
    Await([&] { return api.Call(v1::GetInfoRequest()).ok(); });
  };
  const auto freeze = [&] {
    kill(server_->process().pid(), SIGSTOP);
    Await([&] { return Holds(ReadProc(server_->process().pid(), "status"), "T (stopped)"); });
  };
  // Before there is a connection, and then on one.
  for (int i = 0; i < 2; ++i) {
    freeze();
    expect_outage(api.Call(v1::GetInfoRequest()).status());
  }
  // The first upload widens the window, so that the second fills the socket.
  Must(api.Upload(v1::DescribeRequest::Header(), large));
  freeze();
  expect_outage(api.Upload(v1::DescribeRequest::Header(), large).status());
}

TEST_F(LineTest, TheFirstCallAfterAServerIsBackReachesIt) {
  Start({});
  ConnectionOptions options;
  options.address = server_->api().address();
  const Connection api = Must(Connection::Create(options));
  server_.reset();
  for (int i = 0; i < 3; ++i)
    EXPECT_TRUE(Fails(api.Call(v1::GetInfoRequest()), StatusCode::kUnavailable, "no server"));
  const Process again({"akin-server", "--db", folder_ / "library.db", "--listen", options.address});
  again.AwaitLine("listening on ");
  Must(api.Call(v1::GetInfoRequest()));
}

TEST_F(LineTest, AClientWaitsBeyondItsPatienceForAServerThatIsAlive) {
  Start({"--decoder-seconds", "12"}, WithPatience(std::chrono::seconds(8)));
  kill(server_->process().Children().at(0), SIGSTOP);
  v1::AddRequest::Header header;
  header.mutable_source()->set_uri("test:slow");
  EXPECT_TRUE(Fails(server_->api().Upload(header, song_), StatusCode::kInternal, "decoder hung"));
}

// Sends a group, and then one that no client can parse.
class GarblingService final : public v1::Akin::Service {
  grpc::Status FindDuplicates(grpc::ServerContext* /*context*/,
                              const v1::FindDuplicatesRequest* /*request*/,
                              grpc::ServerWriter<v1::TrackList>* writer) override {
    v1::TrackList group;
    writer->Write(group);
    group.add_tracks()->set_title("not UTF-8: \xFF");
    writer->Write(group);
    return grpc::Status::OK;
  }
};

TEST_F(LineTest, AMalformedAnswerDoesNotPassForTheEndOfAStream) {
  GarblingService service;
  int port = 0;
  const auto server = grpc::ServerBuilder()
                          .AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port)
                          .RegisterService(&service)
                          .BuildAndStart();
  ConnectionOptions options;
  options.address = absl::StrCat("127.0.0.1:", port);
  int groups = 0;
  const absl::Status status =
      Must(Connection::Create(options))
          .Call(v1::FindDuplicatesRequest(), [&](const v1::TrackList& /*group*/) { ++groups; });
  EXPECT_TRUE(Fails(status, StatusCode::kInternal, "malformed"));
  EXPECT_EQ(groups, 1);
}

TEST_F(LineTest, TheSystemsResolverFindsTheServer) {
  // Only getaddrinfo knows this short form of 127.0.0.1.
  Start();
  const Address address = Must(Address::Parse(server_->api().address()));
  EXPECT_EQ(Execute({"env", "-u", "GRPC_DNS_RESOLVER", std::string(AKIN_BUILD "/bin/akin"),
                     "--server", absl::StrCat("127.1:", address.port), "info"})
                .exit_status,
            0);
}

}  // namespace
}  // namespace akin
