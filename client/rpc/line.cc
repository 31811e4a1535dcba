#include "client/rpc/line.h"

#include <google/protobuf/empty.pb.h>
#include <grpcpp/create_channel.h>

#include "common/metadata.h"

namespace akin {
namespace {

using Clock = std::chrono::system_clock;
using Stub = grpc::TemplatedGenericStub<Line::Message, Line::Message>;

// The largest answer, 1,000 tracks with every name at its limit, is well under this.
constexpr int kMaxAnswerBytes = 64 << 20;
// Above the five minutes that any gRPC server allows.
constexpr int kKeepaliveMs = 6 * 60'000;
// So many health checks in a row must go unanswered.
constexpr int kChecks = 2;

grpc::ChannelArguments ArgumentsFor(std::chrono::milliseconds patience) {
  grpc::ChannelArguments arguments;
  // A proxy set for the web must not receive the user's music.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // gRPC's own retries would keep a copy of each upload's start in memory.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  // A new channel must not inherit the failure of the one that it replaces.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // These set TCP_USER_TIMEOUT. A write that is stuck in a full socket cannot be cancelled.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMs);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, static_cast<int>(patience.count()));
  arguments.SetMaxReceiveMessageSize(kMaxAnswerBytes);
  return arguments;
}

}  // namespace

Line::Line(std::string address, std::shared_ptr<grpc::ChannelCredentials> credentials,
           std::chrono::milliseconds patience)
    : address_(std::move(address)), credentials_(std::move(credentials)), patience_(patience) {}

std::shared_ptr<grpc::Channel> Line::Channel() {
  const absl::MutexLock lock(&mutex_);
  // One that has failed goes on failing for seconds after the server is back.
  if (channel_ == nullptr || channel_->GetState(false) == GRPC_CHANNEL_TRANSIENT_FAILURE)
    channel_ = grpc::CreateCustomChannel(address_, credentials_, ArgumentsFor(patience_));
  return channel_;
}

bool Line::ShowsLife(std::chrono::milliseconds within) {
  const int64_t progress_before = progress_;
  grpc::CompletionQueue queue;
  grpc::ClientContext context;
  context.set_deadline(Clock::now() + within);
  google::protobuf::Empty nothing;
  grpc::Status status;
  const std::string path = "/grpc.health.v1.Health/Check";
  const auto check = Stub(Channel()).PrepareUnaryCall(&context, path, nothing, &queue);
  check->StartCall();
  check->Finish(&nothing, &status, &queue);
  void* tag = nullptr;
  bool succeeded = false;
  queue.Next(&tag, &succeeded);
  return progress_ != progress_before || (status.error_code() != grpc::DEADLINE_EXCEEDED &&
                                          status.error_code() != grpc::UNAVAILABLE);
}

bool Line::Attempt::Await() {
  // The patience is spent in equal parts on waiting, and on the checks.
  const std::chrono::milliseconds step = line_.patience_ / (2 * kChecks);
  void* tag = nullptr;
  bool succeeded = false;
  int unanswered = 0;
  while (queue_.AsyncNext(&tag, &succeeded, Clock::now() + step) ==
         grpc::CompletionQueue::TIMEOUT) {
    unanswered = line_.ShowsLife(step) ? 0 : unanswered + 1;
    if (unanswered < kChecks) continue;
    met_silence_ = true;
    context_.TryCancel();
  }
  return succeeded;
}

void Line::Attempt::AwaitEnd() {
  Await();
  const auto& metadata = context_.GetServerTrailingMetadata();
  if (const auto hatch = metadata.find(kHatchKey); hatch != metadata.end()) {
    const absl::MutexLock lock(&line_.mutex_);
    line_.hatch_name_.assign(hatch->second.data(), hatch->second.size());
  }
}

bool Line::Attempt::Lend(int fd) {
  const absl::MutexLock lock(&line_.mutex_);
  loan_ = Loan::Offer(line_.hatch_name_, fd);
  if (loan_) context_.AddMetadata(kLoanKey, loan_->ticket);
  return loan_.has_value();
}

grpc::Status Line::Attempt::Unary(const std::string& path, const Message& request,
                                  Message& response) {
  grpc::Status status;
  const auto call = Stub(line_.Channel()).PrepareUnaryCall(&context_, path, request, &queue_);
  call->StartCall();
  call->Finish(&response, &status, this);
  AwaitEnd();
  return status;
}

grpc::Status Line::Attempt::Stream(const std::string& path,
                                   const std::function<const Message*()>& next, Message& response,
                                   const std::function<void()>& visit) {
  // Left to gRPC, a message that cannot be parsed would pass for the end of the stream.
  const auto call = grpc::TemplatedGenericStub<Message, grpc::ByteBuffer>(line_.Channel())
                        .PrepareCall(&context_, path, &queue_);
  call->StartCall(this);
  bool is_open = Await();
  while (is_open) {
    const Message* message = next();
    if (message == nullptr) {
      call->WritesDone(this);
      Await();
      break;
    }
    call->Write(*message, this);
    is_open = Await();
    if (is_open) ++line_.progress_;
  }
  bool is_malformed = false;
  while (!is_malformed) {
    grpc::ByteBuffer bytes;
    call->Read(&bytes, this);
    if (!Await()) break;
    ++line_.progress_;
    is_malformed = !grpc::SerializationTraits<Message>::Deserialize(&bytes, &response).ok();
    has_delivered_ = true;
    if (!is_malformed) visit();
  }
  if (is_malformed) context_.TryCancel();
  grpc::Status status;
  call->Finish(&status, this);
  AwaitEnd();
  return is_malformed ? grpc::Status(grpc::INTERNAL, "the server's answer is malformed") : status;
}

}  // namespace akin
