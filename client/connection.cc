#include "client/connection.h"

#include <grpc/support/log.h>
#include <grpcpp/create_channel.h>
#include <unistd.h>

#include "akin/v1/akin.grpc.pb.h"
#include "common/files.h"

namespace akin {
namespace {

constexpr size_t kChunkBytes = 256 << 10;
// The largest answer, 1,000 tracks with every name at its limit, is well under this.
constexpr int kMaxAnswerBytes = 64 << 20;

using Stub = v1::Akin::Stub;

}  // namespace

class Connection::Channel {
 public:
  explicit Channel(const std::string& address) : address_(address) {
    gpr_set_log_function([](gpr_log_func_args* /*entry*/) {});
    grpc::ChannelArguments arguments;
    // A proxy set for the web must not receive the user's music.
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    // Retrying would keep a copy of each upload's start in memory.
    arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
    arguments.SetMaxReceiveMessageSize(kMaxAnswerBytes);
    stub_ = v1::Akin::NewStub(
        grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments));
  }

  template <typename Request, typename Response>
  absl::StatusOr<Response> Unary(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                              Response*),
                                 const Request& request) const {
    grpc::ClientContext context;
    Response response;
    AKIN_RETURN_IF_ERROR(Convert((*stub_.*method)(&context, request, &response)));
    return response;
  }

  template <typename Request, typename Response>
  absl::StatusOr<Response> Stream(
      std::unique_ptr<grpc::ClientWriter<Request>> (Stub::*method)(grpc::ClientContext*, Response*),
      const typename Request::Header& header, const std::filesystem::path& path) const {
    AKIN_ASSIGN_OR_RETURN(const UniqueFd file, OpenForReading(path));
    grpc::ClientContext context;
    Response response;
    const auto writer = (*stub_.*method)(&context, &response);
    Request request;
    *request.mutable_header() = header;
    std::string& chunk = *request.mutable_audio();
    while (true) {
      chunk.resize(kChunkBytes);
      const ssize_t count = read(file.get(), chunk.data(), chunk.size());
      if (count < 0) {
        const absl::Status failure = ErrnoStatus("cannot read");
        context.TryCancel();
        writer->Finish();
        // Not UNAVAILABLE, as EIO would be, which callers take for a server that is gone.
        return DataLoss(failure.message());
      }
      chunk.resize(count);
      if ((count == 0 && !request.has_header()) || !writer->Write(request)) break;
      request.clear_header();
    }
    writer->WritesDone();
    AKIN_RETURN_IF_ERROR(Convert(writer->Finish()));
    return response;
  }

  absl::Status FindDuplicates(const v1::FindDuplicatesRequest& request,
                              const std::function<void(const v1::TrackList&)>& visit) const {
    grpc::ClientContext context;
    const auto reader = stub_->FindDuplicates(&context, request);
    for (v1::TrackList group; reader->Read(&group);) visit(group);
    return Convert(reader->Finish());
  }

 private:
  absl::Status Convert(const grpc::Status& status) const {
    if (status.error_code() == grpc::UNAVAILABLE) {
      return absl::UnavailableError(
          absl::StrCat("no server answers at ", address_,
                       ". Start one with `akin-server`, or name another with --server HOST:PORT"));
    }
    return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
  }

  const std::string address_;
  std::unique_ptr<Stub> stub_;
};

Connection::Connection(const std::string& address)
    : address_(address), channel_(std::make_unique<Channel>(address)) {}

Connection::~Connection() = default;

absl::Status Connection::Call(const v1::FindDuplicatesRequest& request,
                              const std::function<void(const v1::TrackList&)>& visit) const {
  return channel_->FindDuplicates(request, visit);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define AKIN_UNARY_CALL(Name, Response)                                                   \
  absl::StatusOr<v1::Response> Connection::Call(const v1::Name##Request& request) const { \
    return channel_->Unary(&Stub::Name, request);                                         \
  }
#define AKIN_UPLOAD_CALL(Name, Response)                                                     \
  absl::StatusOr<v1::Response> Connection::Upload(const v1::Name##Request::Header& header,   \
                                                  const std::filesystem::path& file) const { \
    return channel_->Stream(&Stub::Name, header, file);                                      \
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
AKIN_UPLOAD_CALL(Add, AddResponse)
AKIN_UPLOAD_CALL(Describe, Description)
AKIN_UPLOAD_CALL(SimilarToAudio, SimilarResponse)
AKIN_UPLOAD_CALL(ClassifyAudio, Classification)

}  // namespace akin
