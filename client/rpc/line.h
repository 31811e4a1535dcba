#pragma once

#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/security/credentials.h>

#include <atomic>
#include <chrono>
#include <functional>

#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "common/hatch.h"

namespace akin {

// A gRPC channel whose calls may take as long as they need, but end when the server goes silent.
// Thread-safe.
//
// A call that has waited for a while sends health checks, and any answer will do. gRPC's keepalive
// cannot serve here: a server with the default policy, as release 0.2.0, hangs up on a client that
// pings more than once in five minutes.
class Line {
 public:
  using Message = google::protobuf::Message;

  // One try of one call, for one thread.
  class Attempt {
   public:
    explicit Attempt(Line& line) : line_(line) {}

    grpc::ClientContext& context() { return context_; }
    // Whether it was cancelled because the server no longer answered.
    bool met_silence() const { return met_silence_; }
    // Whether any message of the answer has been handed on.
    bool has_delivered() const { return has_delivered_; }

    // Before the call. If it is true, the server has the open file in place of its bytes.
    bool Lend(int fd);

    grpc::Status Unary(const std::string& path, const Message& request, Message& response);
    // Sends what `next` gives until that is null, or the server has stopped listening. Then it
    // reads each of the server's messages into `response`, and calls `visit`.
    grpc::Status Stream(const std::string& path, const std::function<const Message*()>& next,
                        Message& response, const std::function<void()>& visit);

   private:
    // Whether the step that was started last has succeeded.
    bool Await();
    // Awaits the status, and notes the hatch that comes with it.
    void AwaitEnd();

    Line& line_;
    grpc::CompletionQueue queue_;
    grpc::ClientContext context_;
    std::optional<Loan> loan_;
    bool met_silence_ = false;
    bool has_delivered_ = false;
  };

  Line(std::string address, std::shared_ptr<grpc::ChannelCredentials> credentials,
       std::chrono::milliseconds patience);

 private:
  std::shared_ptr<grpc::Channel> Channel() ABSL_LOCKS_EXCLUDED(mutex_);
  bool ShowsLife(std::chrono::milliseconds within);

  const std::string address_;
  const std::shared_ptr<grpc::ChannelCredentials> credentials_;
  const std::chrono::milliseconds patience_;
  absl::Mutex mutex_;
  std::shared_ptr<grpc::Channel> channel_ ABSL_GUARDED_BY(mutex_);
  // As the last answer has named it.
  std::string hatch_name_ ABSL_GUARDED_BY(mutex_);
  // Messages that have been sent or received. On a slow link, a health check waits behind them.
  std::atomic<int64_t> progress_ = 0;
};

}  // namespace akin
