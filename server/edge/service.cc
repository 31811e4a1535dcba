#include "server/edge/service.h"

#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/method_handler.h>

#include <list>

#include "common/cause.h"
#include "common/limits.h"
#include "common/metadata.h"
#include "common/text.h"
#include "proto/conventions.h"

namespace akin {
namespace {

using google::protobuf::Message;
using grpc::ByteBuffer;
using grpc::ServerContext;
using grpc::internal::RpcMethod;
using Reader = grpc::ServerReader<ByteBuffer>;
using Writer = grpc::ServerWriter<ByteBuffer>;

constexpr char kRetryAfterMs[] = "500";

std::optional<absl::string_view> MetadataOf(const ServerContext& context, const char* key) {
  const auto entry = context.client_metadata().find(key);
  if (entry == context.client_metadata().end()) return std::nullopt;
  return absl::string_view(entry->second.data(), entry->second.size());
}

// In each direction, gRPC gives a handler either one message or a stream.
class GrpcExchange final : public Exchange {
 public:
  explicit GrpcExchange(ServerContext& context) : context_(context) {}

  void Attach(const ByteBuffer* request) { request_ = *request; }
  void Attach(Reader* reader) { reader_ = reader; }
  void Attach(ByteBuffer* response) { response_ = response; }
  void Attach(Writer* writer) { writer_ = writer; }

  absl::StatusOr<bool> Read(Message& message) override {
    ByteBuffer bytes;
    bytes.Swap(&request_);
    if (reader_ != nullptr ? !reader_->Read(&bytes) : !bytes.Valid()) return false;
    if (grpc::SerializationTraits<Message>::Deserialize(&bytes, &message).ok()) return true;
    return InvalidArgument("a message is not a valid ", message.GetDescriptor()->name());
  }

  bool Write(const Message& message) override {
    ByteBuffer bytes;
    bool is_own_buffer = false;
    if (!grpc::SerializationTraits<Message>::Serialize(message, &bytes, &is_own_buffer).ok())
      return false;
    if (writer_ != nullptr) return writer_->Write(bytes);
    response_->Swap(&bytes);
    return true;
  }

  std::optional<absl::string_view> loan_ticket() const override {
    return MetadataOf(context_, kLoanKey);
  }
  bool IsCancelled() const override { return context_.IsCancelled(); }
  void Cancel() override { context_.TryCancel(); }

 private:
  ServerContext& context_;
  ByteBuffer request_;
  Reader* reader_ = nullptr;
  ByteBuffer* response_ = nullptr;
  Writer* writer_ = nullptr;
};

// Registers its methods as the code that gRPC generates does, but from the table.
class Service final : public grpc::Service {
 public:
  Service(FrontDesk& desk, absl::Status verdict) : desk_(desk), verdict_(std::move(verdict)) {
    using grpc::internal::ClientStreamingHandler;
    using grpc::internal::RpcMethodHandler;
    using grpc::internal::ServerStreamingHandler;
    for (const Call& call : Calls()) {
      if (call.method->client_streaming()) {
        Register<ClientStreamingHandler<Service, ByteBuffer, ByteBuffer>>(
            call, RpcMethod::CLIENT_STREAMING);
      } else if (call.method->server_streaming()) {
        Register<ServerStreamingHandler<Service, ByteBuffer, ByteBuffer>>(
            call, RpcMethod::SERVER_STREAMING);
      } else {
        Register<RpcMethodHandler<Service, ByteBuffer, ByteBuffer>>(call, RpcMethod::NORMAL_RPC);
      }
    }
  }

 private:
  template <typename Handler>
  void Register(const Call& call, RpcMethod::RpcType type) {
    const auto handle = [&call](Service* service, ServerContext* context, auto* in, auto* out) {
      GrpcExchange exchange(*context);
      exchange.Attach(in);
      exchange.Attach(out);
      return service->Handle(call, *context, exchange);
    };
    const std::string& path = paths_.emplace_back(PathOf(*call.method));
    AddMethod(new grpc::internal::RpcServiceMethod(path.c_str(), type, new Handler(handle, this)));
  }

  grpc::Status Handle(const Call& call, ServerContext& context, Exchange& exchange) const {
    const absl::Status status = desk_.Answer(
        call, {context.peer(), MetadataOf(context, kAuthorizationKey).value_or(""), verdict_},
        exchange);
    if (status.ok()) context.AddTrailingMetadata(kHatchKey, desk_.hatch().name());
    if (HasCause(status, Cause::kOverloaded))
      context.AddTrailingMetadata(kRetryAfterKey, kRetryAfterMs);
    if (HasCause(status, Cause::kCatalogueAway))
      context.AddTrailingMetadata(kCatalogueAwayKey, "1");
    return {static_cast<grpc::StatusCode>(status.code()),
            CleanText(status.message(), kMaxErrorBytes)};
  }

  FrontDesk& desk_;
  const absl::Status verdict_;
  std::list<std::string> paths_;  // gRPC points into these.
};

}  // namespace

std::unique_ptr<grpc::Service> MakeService(FrontDesk& desk, absl::Status verdict) {
  return std::make_unique<Service>(desk, std::move(verdict));
}

}  // namespace akin
