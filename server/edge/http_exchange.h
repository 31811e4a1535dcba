#pragma once

#include "common/http/http_call.h"
#include "server/edge/calls.h"
#include "server/edge/exchange.h"

namespace akin {

// The messages of one call as an HTTP request and its answer: see docs/api.md.
class HttpExchange final : public Exchange {
 public:
  // Both must outlive it.
  HttpExchange(const Call& call, HttpCall& http) : method_(*call.method), http_(http) {}

  absl::StatusOr<bool> Read(google::protobuf::Message& message) override;
  bool Write(const google::protobuf::Message& message) override;
  bool IsCancelled() const override { return http_.IsCancelled(); }
  void Cancel() override { http_.Cancel(); }
  int64_t stated_bytes() const override { return file_bytes_; }

  // Ends the answer, with the call's outcome.
  void Finish(const absl::Status& status);

 private:
  absl::Status ReadStartOfUpload(google::protobuf::Message& piece);
  bool BeginStream();
  // Whether the caller wants a backup as the file itself.
  bool WantsFile() const;

  const google::protobuf::MethodDescriptor& method_;
  HttpCall& http_;
  bool has_read_ = false;
  int64_t file_bytes_ = 0;
  std::string response_;
};

}  // namespace akin
