#include "client/rpc/connection.h"

#include <grpc/support/log.h>

#include <algorithm>
#include <cstdlib>
#include <random>
#include <span>
#include <thread>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/synchronization/mutex.h"
#include "client/rpc/switchboard.h"
#include "common/address.h"
#include "common/files.h"
#include "common/metadata.h"
#include "common/tokens.h"
#include "proto/conventions.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

constexpr size_t kChunkBytes = 256 << 10;
constexpr size_t kMaxDamageTexts = 100;
constexpr size_t kMaxPemBytes = 1 << 20;
constexpr int kFirstBackoffMs = 500;
constexpr int kLongestBackoffMs = 15'000;
constexpr auto kRetryTime = std::chrono::minutes(10);

bool UsesTls(const ConnectionOptions& options) {
  return options.tls || !options.authority.empty() || !options.certificate.empty() ||
         !options.key.empty();
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> CredentialsOf(
    const ConnectionOptions& options) {
  if (!UsesTls(options)) return grpc::InsecureChannelCredentials();
  grpc::SslCredentialsOptions tls;
  if (!options.authority.empty()) {
    AKIN_ASSIGN_OR_RETURN(tls.pem_root_certs, ReadFile(options.authority, kMaxPemBytes));
    // An empty file would make gRPC trust the system's authorities instead.
    if (!absl::StrContains(tls.pem_root_certs, "CERTIFICATE-----")) {
      return InvalidArgument(options.authority.string(), ": not a certificate in PEM");
    }
  }
  if (options.certificate.empty() != options.key.empty())
    return InvalidArgument(
        "a client certificate needs both --cert and --key; for a musical key, use --in-key");
  if (!options.key.empty()) {
    AKIN_ASSIGN_OR_RETURN(tls.pem_cert_chain, ReadFile(options.certificate, kMaxPemBytes));
    AKIN_ASSIGN_OR_RETURN(tls.pem_private_key, ReadSecretFile(options.key));
  }
  return grpc::SslCredentials(tls);
}

std::vector<std::string> AddressesIn(const std::string& list) {
  return absl::StrSplit(list, absl::ByAnyChar(", "), absl::SkipEmpty());
}

absl::StatusOr<std::string> TokenOf(const ConnectionOptions& options) {
  if (options.token_file.empty() && options.token.empty()) return "";
  for (const std::string& text : AddressesIn(options.address)) {
    const absl::StatusOr<Address> address = Address::Parse(text);
    if (UsesTls(options) || options.insecure || (address.ok() && address->IsLoopback())) continue;
    return FailedPrecondition(
        "refusing to send the token to ", text,
        " in clear text. Name the server's certificate with --ca, or allow it with --insecure");
  }
  AKIN_ASSIGN_OR_RETURN(const std::vector<std::string> tokens,
                        options.token_file.empty() ? ParseTokens(options.token, "AKIN_TOKEN")
                                                   : ReadTokens(options.token_file));
  return tokens.front();
}

// The messages of an upload: the files' bytes, with the header in the first.
class Pieces {
 public:
  // `files` must outlive it.
  Pieces(const google::protobuf::MethodDescriptor& method, const Line::Message& header,
         std::span<const UniqueFd> files)
      : fields_(method), request_(NewRequest(method)), files_(files) {
    request_->GetReflection()->MutableMessage(request_.get(), fields_.header)->CopyFrom(header);
  }

  // Null after the last. It is valid until the next call.
  absl::StatusOr<const Line::Message*> Next() {
    std::string bytes;
    while (!files_.empty()) {
      AKIN_ASSIGN_OR_RETURN(bytes, ReadAt(files_.front().get(), offset_, kChunkBytes));
      offset_ += static_cast<int64_t>(bytes.size());
      if (!bytes.empty()) break;
      files_ = files_.subspan(1);
      offset_ = 0;
    }
    if (!std::exchange(is_first_, false)) {
      if (bytes.empty()) return nullptr;
      request_->Clear();
    }
    request_->GetReflection()->SetString(request_.get(), fields_.bytes, std::move(bytes));
    return request_.get();
  }

 private:
  const UploadFields fields_;
  const std::unique_ptr<Line::Message> request_;
  std::span<const UniqueFd> files_;  // Those that have bytes left.
  int64_t offset_ = 0;
  bool is_first_ = true;
};

}  // namespace

class Connection::Channel {
 public:
  Channel(const ConnectionOptions& options,
          const std::shared_ptr<grpc::ChannelCredentials>& credentials, std::string token)
      : address_(options.address),
        uses_tls_(UsesTls(options)),
        token_(std::move(token)),
        servers_(AddressesIn(address_), credentials, options.patience) {}

  // A server gets a call again only if it has refused it untouched. Another gets it in place of one
  // that is away, since every call is safe to repeat.
  absl::Status Try(const std::function<grpc::Status(Line::Attempt&)>& call) {
    const auto give_up = std::chrono::steady_clock::now() + kRetryTime;
    for (int backoff_ms = kFirstBackoffMs;;
         backoff_ms = std::min(2 * backoff_ms, kLongestBackoffMs)) {
      absl::Status outcome = InvalidArgument("--server names no server");
      bool is_overloaded = false;
      servers_.Call([&](Line& line) {
        Line::Attempt attempt(line);
        if (!token_.empty())
          attempt.context().AddMetadata(kAuthorizationKey, kBearerPrefix + token_);
        const grpc::Status status = call(attempt);
        is_overloaded = status.error_code() == grpc::RESOURCE_EXHAUSTED &&
                        attempt.context().GetServerTrailingMetadata().contains(kRetryAfterKey);
        // A server that says why it cannot serve tells more than one that is gone.
        if (!absl::IsUnavailable(outcome) || status.error_code() != grpc::UNAVAILABLE ||
            attempt.context().GetServerTrailingMetadata().contains(kCatalogueAwayKey))
          outcome = Convert(status, attempt);
        return !absl::IsUnavailable(outcome) || attempt.has_delivered();
      });
      if (!is_overloaded || std::chrono::steady_clock::now() > give_up) return outcome;
      // Clients that were refused together should not return together.
      std::this_thread::sleep_for(
          std::chrono::milliseconds(backoff_ms + std::random_device()() % backoff_ms));
    }
  }

  void NoteDamage(const Message& response) {
    const google::protobuf::FieldDescriptor* field = DamageField(*response.GetDescriptor());
    if (field == nullptr || !response.GetReflection()->HasField(response, field)) return;
    std::string text = response.GetReflection()->GetString(response, field);
    const absl::MutexLock lock(&mutex_);
    if (damage_.size() < kMaxDamageTexts && std::ranges::find(damage_, text) == damage_.end())
      damage_.push_back(std::move(text));
  }

  std::vector<std::string> TakeDamage() {
    const absl::MutexLock lock(&mutex_);
    return std::exchange(damage_, {});
  }

 private:
  absl::Status Convert(const grpc::Status& status, Line::Attempt& attempt) const {
    if (attempt.met_silence() && !status.ok())
      return absl::UnavailableError(
          absl::StrCat("the server at ", address_, " has stopped answering"));
    switch (status.error_code()) {
      case grpc::UNAVAILABLE:
        if (attempt.context().GetServerTrailingMetadata().contains(kCatalogueAwayKey))
          return absl::UnavailableError(status.error_message());
        return absl::UnavailableError(
            absl::StrCat("no server answers at ", address_,
                         uses_tls_ ? " with TLS. Check that it runs, that --ca is its certificate "
                                     "and names this host, and whether it wants --cert"
                                   : ". Start one with `akin-server`, or name another with "
                                     "--server HOST:PORT; one with TLS needs --ca"));
      // This client cancels only for silence.
      case grpc::CANCELLED:
        return absl::UnavailableError(absl::StrCat("the server at ", address_, " has stopped"));
      case grpc::UNAUTHENTICATED:
        return absl::UnauthenticatedError(status.error_message() +
                                          "; give it with --token-file or AKIN_TOKEN");
      // To callers, PERMISSION_DENIED is about a file of their own.
      case grpc::PERMISSION_DENIED:
        return absl::UnauthenticatedError(status.error_message());
      default:
        return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
    }
  }

  const std::string address_;
  const bool uses_tls_;
  const std::string token_;
  Switchboard servers_;

  absl::Mutex mutex_;
  std::vector<std::string> damage_ ABSL_GUARDED_BY(mutex_);
};

absl::StatusOr<Connection> Connection::Create(const ConnectionOptions& options) {
  gpr_set_log_function([](gpr_log_func_args* /*entry*/) {});
  // gRPC's own choice, c-ares, passes over nsswitch.conf, and so knows no nas.local. This variable
  // is the only way to choose, and is read when gRPC starts.
  setenv("GRPC_DNS_RESOLVER", "native", /*replace=*/0);
  AKIN_ASSIGN_OR_RETURN(std::string token, TokenOf(options));
  AKIN_ASSIGN_OR_RETURN(const auto credentials, CredentialsOf(options));
  Connection connection;
  connection.address_ = options.address;
  connection.server_count_ = static_cast<int>(AddressesIn(options.address).size());
  connection.shared_folders_ = options.shared_folders;
  connection.channel_ = std::make_shared<Channel>(options, credentials, std::move(token));
  return connection;
}

std::unique_ptr<Connection::Message> Connection::ForLibrary(const Message& request) const {
  std::unique_ptr<Message> copy(request.New());
  copy->CopyFrom(request);
  if (!shared_folders_.all().empty()) shared_folders_.ToLibrary(*copy);
  return copy;
}

void Connection::Receive(Message& response) const {
  channel_->NoteDamage(response);
  if (!shared_folders_.all().empty()) shared_folders_.FromLibrary(response);
}

absl::Status Connection::Ask(const Method& method, const Message& request,
                             Message& response) const {
  AKIN_RETURN_IF_ERROR(channel_->Try([&](Line::Attempt& attempt) {
    return attempt.Unary(PathOf(method), *ForLibrary(request), response);
  }));
  Receive(response);
  return absl::OkStatus();
}

absl::Status Connection::Download(const Method& method, const Message& request, Message& piece,
                                  const std::function<void()>& visit) const {
  return channel_->Try([&](Line::Attempt& attempt) {
    const std::unique_ptr<Message> translated = ForLibrary(request);
    const Message* unsent = translated.get();
    const auto next = [&] { return std::exchange(unsent, nullptr); };
    return attempt.Stream(PathOf(method), next, piece, [&] {
      Receive(piece);
      visit();
    });
  });
}

absl::Status Connection::Send(const Method& method, const Message& header,
                              const std::vector<fs::path>& paths, Sending sending,
                              Message& response) const {
  std::vector<UniqueFd> files;
  for (const fs::path& path : paths) {
    AKIN_ASSIGN_OR_RETURN(files.emplace_back(), OpenForReading(path));
  }
  absl::Status reading;
  bool is_lent = false;
  const absl::Status status = channel_->Try([&](Line::Attempt& attempt) {
    is_lent = sending == Sending::kLoanIfNear && attempt.Lend(files.front().get());
    Pieces pieces(method, *ForLibrary(header), std::span(files).first(is_lent ? 0 : files.size()));
    const auto next = [&] {
      const absl::StatusOr<const Message*> piece = pieces.Next();
      reading = piece.status();
      // The server must not take half a file for a whole one.
      if (!piece.ok()) attempt.context().TryCancel();
      return piece.value_or(nullptr);
    };
    return attempt.Stream(PathOf(method), next, response, [&] { Receive(response); });
  });
  // Behind a proxy, the call may have reached another server than the loan.
  if (is_lent && absl::IsAborted(status))
    return Send(method, header, paths, Sending::kBytes, response);
  return reading.ok() ? status : reading;
}

absl::StatusOr<v1::AddResponse> Connection::Add(const v1::AddRequest::Header& header,
                                                const fs::path& file) const {
  v1::AddResponse response;
  AKIN_RETURN_IF_ERROR(Send(*v1::MethodOf<v1::AddRequest::Header>(), header, {file},
                            Sending::kLoanIfNear, response));
  return response;
}

std::vector<std::string> Connection::TakeDamage() const { return channel_->TakeDamage(); }

}  // namespace akin
