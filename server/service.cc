#include "server/service.h"

#include <semaphore>

#include "absl/cleanup/cleanup.h"
#include "akin/v1/akin.grpc.pb.h"
#include "common/files.h"
#include "common/text.h"
#include "server/operations.h"
#include "server/request_limits.h"

namespace akin {
namespace {

using grpc::ServerContext;
using grpc::ServerReader;

// The message travels percent-encoded in metadata, which is limited to 8 KiB.
constexpr size_t kMaxMessageBytes = 2000;

grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()),
          CleanText(status.message(), kMaxMessageBytes)};
}

template <typename Response>
grpc::Status Reply(absl::StatusOr<Response> result, Response* response) {
  if (!result.ok()) return ToGrpc(result.status());
  *response = *std::move(result);
  return grpc::Status::OK;
}

class Service final : public v1::Akin::Service {
 public:
  Service(Library& library, std::filesystem::path spool_folder, int analysis_slots)
      : library_(library),
        spool_folder_(std::move(spool_folder)),
        analysis_slots_(analysis_slots),
        free_slots_(analysis_slots) {}

  grpc::Status Add(ServerContext* context, ServerReader<v1::AddRequest>* reader,
                   v1::AddResponse* response) override {
    return Reply(WithUpload(*context, *reader, akin::Add), response);
  }
  grpc::Status SimilarToAudio(ServerContext* context,
                              ServerReader<v1::SimilarToAudioRequest>* reader,
                              v1::SimilarResponse* response) override {
    return Reply(WithUpload(*context, *reader, akin::SimilarToAudio), response);
  }
  grpc::Status Describe(ServerContext* context, ServerReader<v1::DescribeRequest>* reader,
                        v1::Description* response) override {
    return Reply(WithUpload(*context, *reader, akin::Describe), response);
  }
  grpc::Status ClassifyAudio(ServerContext* context, ServerReader<v1::ClassifyAudioRequest>* reader,
                             v1::Classification* response) override {
    return Reply(WithUpload(*context, *reader, akin::ClassifyAudio), response);
  }

// NOLINTBEGIN(bugprone-macro-parentheses)
#define AKIN_UNARY_CALL(Name, Request, Response)                                                   \
  grpc::Status Name(ServerContext*, const v1::Request* request, v1::Response* response) override { \
    return Reply(akin::Name(library_, *request), response);                                        \
  }
  // NOLINTEND(bugprone-macro-parentheses)
  AKIN_UNARY_CALL(CheckSources, CheckSourcesRequest, CheckSourcesResponse)
  AKIN_UNARY_CALL(ListSources, ListSourcesRequest, ListSourcesResponse)
  AKIN_UNARY_CALL(DeleteSources, DeleteSourcesRequest, DeleteTracksResponse)
  AKIN_UNARY_CALL(EditTags, EditTagsRequest, EditTagsResponse)
  AKIN_UNARY_CALL(SimilarBatch, SimilarBatchRequest, SimilarBatchResponse)
  AKIN_UNARY_CALL(Playlist, PlaylistRequest, TrackList)
  AKIN_UNARY_CALL(Path, PathRequest, TrackList)
  AKIN_UNARY_CALL(GetTrack, GetTrackRequest, Track)
  AKIN_UNARY_CALL(ListTracks, ListTracksRequest, ListTracksResponse)
  AKIN_UNARY_CALL(DeleteTracks, DeleteTracksRequest, DeleteTracksResponse)
  AKIN_UNARY_CALL(Similar, SimilarRequest, SimilarResponse)
  AKIN_UNARY_CALL(Classify, ClassifyRequest, Classification)
#undef AKIN_UNARY_CALL

  grpc::Status FindDuplicates(ServerContext* context, const v1::FindDuplicatesRequest* request,
                              grpc::ServerWriter<v1::TrackList>* writer) override {
    const auto groups =
        akin::FindDuplicates(library_, *request, [context] { return context->IsCancelled(); });
    if (groups.ok()) {
      for (const v1::TrackList& group : *groups) writer->Write(group);
    }
    return ToGrpc(groups.status());
  }

  grpc::Status GetInfo(ServerContext* /*context*/, const v1::GetInfoRequest* request,
                       v1::Info* response) override {
    grpc::Status status = Reply(akin::GetInfo(library_, *request), response);
    response->set_analysis_slots(analysis_slots_);
    return status;
  }

 private:
  // Receives a whole upload, waits for a free slot, and calls `operation` with its header.
  template <typename Request, typename Response>
  absl::StatusOr<Response> WithUpload(
      ServerContext& context, ServerReader<Request>& reader,
      absl::StatusOr<Response> (*operation)(Library&, const typename Request::Header&,
                                            const Upload&)) {
    Request request;
    if (!reader.Read(&request) || !request.has_header()) {
      return InvalidArgument("the first message of an upload must hold the header");
    }
    const typename Request::Header header = request.header();
    AKIN_ASSIGN_OR_RETURN(const UniqueFd spool, CreateUnlinkedFile(spool_folder_));
    int64_t bytes = 0;
    do {
      bytes += request.audio().size();
      if (bytes > kMaxUploadBytes) {
        return absl::OutOfRangeError("the upload is larger than the limit of 8 GiB");
      }
      AKIN_RETURN_IF_ERROR(WithContext(WriteAll(spool.get(), request.audio()), "server's disk"));
    } while (reader.Read(&request));

    // A broken stream ends like a complete one, and half a file must never be stored.
    const IsCancelled is_cancelled = [&context] { return context.IsCancelled(); };
    do {
      if (is_cancelled()) return absl::CancelledError("cancelled");
    } while (!free_slots_.try_acquire_for(std::chrono::milliseconds(100)));
    const absl::Cleanup release = [this] { free_slots_.release(); };
    return operation(library_, header, {spool.get(), bytes, is_cancelled});
  }

  Library& library_;
  const std::filesystem::path spool_folder_;
  const int analysis_slots_;
  std::counting_semaphore<> free_slots_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeService(Library& library, std::filesystem::path spool_folder,
                                           int analysis_slots) {
  return std::make_unique<Service>(library, std::move(spool_folder), analysis_slots);
}

}  // namespace akin
