#pragma once

#include <grpcpp/create_channel.h>

#include "akin/v1/akin.grpc.pb.h"
#include "common/status.h"

// Calls without the client library, which would retry them or never make them so.

namespace akin {

std::shared_ptr<grpc::Channel> PlainChannel(const std::string& address);

// One message out and at most one back, to a method of any kind.
absl::StatusOr<std::string> CallRaw(const std::string& address, const std::string& method,
                                    const std::string& request,
                                    const std::string& authorization = "");

bool IsHealthy(const std::string& address);

// An Add that has sent its bytes and is still open.
class OpenUpload {
 public:
  OpenUpload(v1::Akin::Stub& stub, const std::string& uri, const std::string& audio,
             std::chrono::milliseconds deadline = std::chrono::minutes(10));

  void Cancel() { context_.TryCancel(); }
  void Complete() { writer_->WritesDone(); }
  absl::Status Finish();
  bool was_told_to_retry() const;

 private:
  grpc::ClientContext context_;
  v1::AddResponse response_;
  std::unique_ptr<grpc::ClientWriter<v1::AddRequest>> writer_;
};

}  // namespace akin
