#include "client/rpc/connection.h"

#include <grpc/support/log.h>
#include <grpcpp/create_channel.h>

#include <random>
#include <thread>

#include "absl/strings/match.h"
#include "akin/v1/akin.grpc.pb.h"
#include "common/address.h"
#include "common/files.h"
#include "common/metadata.h"
#include "common/tokens.h"

namespace akin {
namespace {

namespace fs = std::filesystem;
using grpc::ClientContext;
using Stub = v1::Akin::Stub;

constexpr size_t kChunkBytes = 256 << 10;
// The largest answer, 1,000 tracks with every name at its limit, is well under this.
constexpr int kMaxAnswerBytes = 64 << 20;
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
    return InvalidArgument("a client certificate needs both --cert and --key");
  if (!options.key.empty()) {
    AKIN_ASSIGN_OR_RETURN(tls.pem_cert_chain, ReadFile(options.certificate, kMaxPemBytes));
    AKIN_ASSIGN_OR_RETURN(tls.pem_private_key, ReadSecretFile(options.key));
  }
  return grpc::SslCredentials(tls);
}

absl::StatusOr<std::string> TokenOf(const ConnectionOptions& options) {
  if (options.token_file.empty() && options.token.empty()) return "";
  const absl::StatusOr<Address> address = Address::Parse(options.address);
  if (!UsesTls(options) && !options.insecure && !(address.ok() && address->IsLoopback())) {
    return FailedPrecondition(
        "refusing to send the token to ", options.address,
        " in clear text. Name the server's certificate with --ca, or allow it with --insecure");
  }
  AKIN_ASSIGN_OR_RETURN(const std::vector<std::string> tokens,
                        options.token_file.empty() ? ParseTokens(options.token, "AKIN_TOKEN")
                                                   : ReadTokens(options.token_file));
  return tokens.front();
}

// Sends the files' bytes after the header, for as long as the server listens.
template <typename Request>
absl::Status SendFiles(const typename Request::Header& header, const std::vector<UniqueFd>& files,
                       grpc::ClientWriter<Request>& writer) {
  Request request;
  *request.mutable_header() = header;
  std::string* chunk = nullptr;
  if constexpr (requires { request.audio(); }) {
    chunk = request.mutable_audio();
  } else {
    chunk = request.mutable_data();
  }
  for (const UniqueFd& file : files) {
    for (int64_t offset = 0;; offset += chunk->size()) {
      AKIN_ASSIGN_OR_RETURN(*chunk, ReadAt(file.get(), offset, kChunkBytes));
      if (chunk->empty()) break;
      if (!writer.Write(request)) return absl::OkStatus();
      request.clear_header();
    }
  }
  if (request.has_header()) writer.Write(request);
  writer.WritesDone();
  return absl::OkStatus();
}

}  // namespace

class Connection::Channel {
 public:
  Channel(const ConnectionOptions& options,
          const std::shared_ptr<grpc::ChannelCredentials>& credentials, std::string token)
      : address_(options.address), uses_tls_(UsesTls(options)), token_(std::move(token)) {
    grpc::ChannelArguments arguments;
    // A proxy set for the web must not receive the user's music.
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    // gRPC's own retries would keep a copy of each upload's start in memory.
    arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
    // A long-lived client should notice soon that the server is back.
    arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 2000);
    arguments.SetMaxReceiveMessageSize(kMaxAnswerBytes);
    stub_ = v1::Akin::NewStub(grpc::CreateCustomChannel(address_, credentials, arguments));
  }

  template <typename Request, typename Response>
  absl::StatusOr<Response> Unary(grpc::Status (Stub::*method)(ClientContext*, const Request&,
                                                              Response*),
                                 const Request& request) const {
    Response response;
    AKIN_RETURN_IF_ERROR(Attempt(
        [&](ClientContext& context) { return (*stub_.*method)(&context, request, &response); }));
    return response;
  }

  template <typename Request, typename Response>
  absl::StatusOr<Response> Stream(
      std::unique_ptr<grpc::ClientWriter<Request>> (Stub::*method)(ClientContext*, Response*),
      const typename Request::Header& header, const std::vector<fs::path>& paths) const {
    std::vector<UniqueFd> files;
    for (const fs::path& path : paths) {
      AKIN_ASSIGN_OR_RETURN(files.emplace_back(), OpenForReading(path));
    }
    Response response;
    absl::Status reading;
    const absl::Status status = Attempt([&](ClientContext& context) {
      const auto writer = (*stub_.*method)(&context, &response);
      reading = SendFiles(header, files, *writer);
      if (!reading.ok()) context.TryCancel();
      return writer->Finish();
    });
    AKIN_RETURN_IF_ERROR(reading);
    AKIN_RETURN_IF_ERROR(status);
    return response;
  }

  template <typename Request, typename Piece>
  absl::Status Download(std::unique_ptr<grpc::ClientReader<Piece>> (Stub::*method)(ClientContext*,
                                                                                   const Request&),
                        const Request& request,
                        const std::function<void(const Piece&)>& visit) const {
    return Attempt([&](ClientContext& context) {
      const auto reader = (*stub_.*method)(&context, request);
      for (Piece piece; reader->Read(&piece);) visit(piece);
      return reader->Finish();
    });
  }

 private:
  // Only a call that the server has refused untouched is sent again.
  absl::Status Attempt(const std::function<grpc::Status(ClientContext&)>& call) const {
    const auto give_up = std::chrono::steady_clock::now() + kRetryTime;
    for (int backoff_ms = kFirstBackoffMs;;
         backoff_ms = std::min(2 * backoff_ms, kLongestBackoffMs)) {
      ClientContext context;
      if (!token_.empty()) context.AddMetadata(kAuthorizationKey, kBearerPrefix + token_);
      const grpc::Status status = call(context);
      if (status.error_code() != grpc::RESOURCE_EXHAUSTED ||
          !context.GetServerTrailingMetadata().contains(kRetryAfterKey) ||
          std::chrono::steady_clock::now() > give_up) {
        return Convert(status);
      }
      // Clients that were refused together should not return together.
      std::this_thread::sleep_for(
          std::chrono::milliseconds(backoff_ms + std::random_device()() % backoff_ms));
    }
  }

  absl::Status Convert(const grpc::Status& status) const {
    switch (status.error_code()) {
      case grpc::UNAVAILABLE:
        return absl::UnavailableError(
            absl::StrCat("no server answers at ", address_,
                         uses_tls_ ? " with TLS. Check that it runs, that --ca is its certificate "
                                     "and names this host, and whether it wants --cert"
                                   : ". Start one with `akin-server`, or name another with "
                                     "--server HOST:PORT; one with TLS needs --ca"));
      case grpc::UNAUTHENTICATED:
      case grpc::PERMISSION_DENIED:
        return absl::UnauthenticatedError(status.error_message() +
                                          "; give it with --token-file or AKIN_TOKEN");
      default:
        return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
    }
  }

  const std::string address_;
  const bool uses_tls_;
  const std::string token_;
  std::unique_ptr<Stub> stub_;
};

absl::StatusOr<Connection> Connection::Create(const ConnectionOptions& options) {
  gpr_set_log_function([](gpr_log_func_args* /*entry*/) {});
  AKIN_ASSIGN_OR_RETURN(std::string token, TokenOf(options));
  AKIN_ASSIGN_OR_RETURN(const auto credentials, CredentialsOf(options));
  Connection connection;
  connection.address_ = options.address;
  connection.channel_ = std::make_shared<Channel>(options, credentials, std::move(token));
  return connection;
}

absl::Status Connection::Call(const v1::FindDuplicatesRequest& request,
                              const std::function<void(const v1::TrackList&)>& visit) const {
  return channel_->Download(&Stub::FindDuplicates, request, visit);
}

absl::Status Connection::Call(const v1::BackupRequest& request,
                              const std::function<void(const v1::BackupPiece&)>& visit) const {
  return channel_->Download(&Stub::Backup, request, visit);
}

absl::StatusOr<v1::Info> Connection::Upload(const v1::StartReindexRequest::Header& header,
                                            const std::vector<fs::path>& files) const {
  return channel_->Stream(&Stub::StartReindex, header, files);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define AKIN_UNARY_CALL(Name, Response)                                                   \
  absl::StatusOr<v1::Response> Connection::Call(const v1::Name##Request& request) const { \
    return channel_->Unary(&Stub::Name, request);                                         \
  }
#define AKIN_UPLOAD_CALL(Name, Response)                                                     \
  absl::StatusOr<v1::Response> Connection::Upload(const v1::Name##Request::Header& header,   \
                                                  const std::filesystem::path& file) const { \
    return channel_->Stream(&Stub::Name, header, {file});                                    \
  }
// NOLINTEND(bugprone-macro-parentheses)

AKIN_UNARY_CALL(GetTrack, Track)
AKIN_UNARY_CALL(ListTracks, ListTracksResponse)
AKIN_UNARY_CALL(DeleteTracks, DeleteTracksResponse)
AKIN_UNARY_CALL(Similar, SimilarResponse)
AKIN_UNARY_CALL(Classify, Classification)
AKIN_UNARY_CALL(GetInfo, Info)
AKIN_UNARY_CALL(CheckSources, CheckSourcesResponse)
AKIN_UNARY_CALL(ListSources, ListSourcesResponse)
AKIN_UNARY_CALL(DeleteSources, DeleteTracksResponse)
AKIN_UNARY_CALL(EditTags, EditTagsResponse)
AKIN_UNARY_CALL(SimilarBatch, SimilarBatchResponse)
AKIN_UNARY_CALL(Playlist, TrackList)
AKIN_UNARY_CALL(Path, TrackList)
AKIN_UNARY_CALL(CheckLibrary, LibraryReport)
AKIN_UNARY_CALL(FinishReindex, Info)
AKIN_UPLOAD_CALL(Restore, Info)
AKIN_UPLOAD_CALL(Add, AddResponse)
AKIN_UPLOAD_CALL(Describe, Description)
AKIN_UPLOAD_CALL(SimilarToAudio, SimilarResponse)
AKIN_UPLOAD_CALL(ClassifyAudio, Classification)

}  // namespace akin
