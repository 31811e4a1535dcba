#include "tests/support/raw_calls.h"

#include <grpcpp/generic/generic_stub.h>

#include "common/metadata.h"

namespace akin {
namespace {

absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

}  // namespace

std::shared_ptr<grpc::Channel> PlainChannel(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

absl::StatusOr<std::string> CallRaw(const std::string& address, const std::string& method,
                                    const std::string& request, const std::string& authorization) {
  grpc::ClientContext context;
  if (!authorization.empty()) context.AddMetadata(kAuthorizationKey, authorization);
  const grpc::Slice slice(request);
  const grpc::ByteBuffer out(&slice, 1);
  grpc::ByteBuffer in;
  grpc::Status status;
  grpc::CompletionQueue queue;
  grpc::GenericStub stub(PlainChannel(address));
  const auto call = stub.PrepareCall(&context, method, &queue);
  const auto await = [&] {
    void* tag = nullptr;
    bool succeeded = false;
    return queue.Next(&tag, &succeeded) && succeeded;
  };
  call->StartCall(&queue);
  await();
  call->WriteLast(out, {}, &queue);
  await();
  std::string first;
  for (call->Read(&in, &queue); await(); call->Read(&in, &queue)) {
    grpc::Slice bytes;
    if (first.empty() && in.DumpToSingleSlice(&bytes).ok())
      first.assign(bytes.begin(), bytes.end());
  }
  call->Finish(&status, &queue);
  await();
  AKIN_RETURN_IF_ERROR(FromGrpc(status));
  return first;
}

bool IsHealthy(const std::string& address) {
  return CallRaw(address, "/grpc.health.v1.Health/Check", "\n\fakin.v1.Akin").value_or("") ==
         "\x08\x01";
}

OpenUpload::OpenUpload(v1::Akin::Stub& stub, const std::string& uri, const std::string& audio,
                       std::chrono::milliseconds deadline) {
  context_.set_deadline(std::chrono::system_clock::now() + deadline);
  writer_ = stub.Add(&context_, &response_);
  v1::AddRequest request;
  request.mutable_header()->mutable_source()->set_uri(uri);
  request.set_audio(audio);
  writer_->Write(request);
}

absl::Status OpenUpload::Finish() { return FromGrpc(writer_->Finish()); }

bool OpenUpload::was_told_to_retry() const {
  return context_.GetServerTrailingMetadata().contains(kRetryAfterKey);
}

}  // namespace akin
