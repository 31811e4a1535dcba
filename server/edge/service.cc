#include "server/edge/service.h"

#include "akin/v1/akin.grpc.pb.h"
#include "common/cause.h"
#include "common/limits.h"
#include "common/metadata.h"
#include "common/text.h"
#include "server/edge/spool.h"
#include "server/ingest/ingest.h"
#include "server/queries/queries.h"
#include "server/upkeep/upkeep.h"

namespace akin {
namespace {

using grpc::ServerContext;
using grpc::ServerReader;
using grpc::ServerWriter;
using Transfer = Transfers::Transfer;

// The message travels percent-encoded in metadata, which is limited to 8 KiB.
constexpr size_t kMaxMessageBytes = 2000;
constexpr char kRetryAfterMs[] = "500";
constexpr size_t kPieceBytes = 256 << 10;

IsCancelled CancellationOf(ServerContext& context) {
  return [&context] { return context.IsCancelled(); };
}

template <typename Request>
const std::string& BytesOf(const Request& request) {
  if constexpr (requires { request.audio(); }) {
    return request.audio();
  } else {
    return request.data();
  }
}

// Reads a whole client stream, gives its bytes to `append`, and returns its header.
template <typename Request>
absl::StatusOr<typename Request::Header> Receive(
    ServerContext& context, ServerReader<Request>& reader, Transfer& transfer, int64_t max_bytes,
    const std::function<absl::Status(absl::string_view)>& append) {
  Request request;
  const auto read = [&] { return transfer.Await([&] { return reader.Read(&request); }); };
  if (!read() || !request.has_header()) {
    return InvalidArgument("the first message of an upload must hold the header");
  }
  typename Request::Header header = request.header();
  int64_t stated_bytes = 0;
  if constexpr (requires { header.size_bytes(); }) stated_bytes = header.size_bytes();
  int64_t bytes = 0;
  do {
    bytes += BytesOf(request).size();
    if (std::max(bytes, stated_bytes) > max_bytes) {
      return absl::OutOfRangeError(
          absl::StrCat("the upload is larger than the limit of ", max_bytes / 0x1p30, " GiB"));
    }
    AKIN_RETURN_IF_ERROR(append(BytesOf(request)));
  } while (read());
  // A broken stream ends like a complete one, and half a file must never be stored.
  if (context.IsCancelled()) return absl::CancelledError("cancelled");
  if (stated_bytes != 0 && stated_bytes != bytes) {
    return absl::AbortedError(absl::StrCat("received ", bytes, " bytes instead of ", stated_bytes,
                                           "; is the file still being written?"));
  }
  return header;
}

class Service final : public v1::Akin::Service {
 public:
  explicit Service(FrontDesk& desk) : desk_(desk) {}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define AKIN_UNARY_CALL(Name, Response, gate)                                         \
  grpc::Status Name(ServerContext* context, const v1::Name##Request* request,         \
                    v1::Response* response) override {                                \
    return Handle(#Name, *context, [&] {                                              \
      return Answer(*context, desk_.gate(), *response,                                \
                    [&](Library& library) { return akin::Name(library, *request); }); \
    });                                                                               \
  }
#define AKIN_AUDIO_CALL(Name, Response, pool)                                           \
  grpc::Status Name(ServerContext* context, ServerReader<v1::Name##Request>* reader,    \
                    v1::Response* response) override {                                  \
    return HandleStream(#Name, *context, [&](Transfer& transfer) {                      \
      return Analyse(*context, *reader, transfer, desk_.pool(), *response, akin::Name); \
    });                                                                                 \
  }
  // NOLINTEND(bugprone-macro-parentheses)
  AKIN_AUDIO_CALL(Add, AddResponse, additions)
  AKIN_AUDIO_CALL(ClassifyAudio, Classification, questions)
  AKIN_AUDIO_CALL(Describe, Description, questions)
  AKIN_AUDIO_CALL(SimilarToAudio, SimilarResponse, questions)
  AKIN_UNARY_CALL(CheckLibrary, LibraryReport, upkeep)
  AKIN_UNARY_CALL(CheckSources, CheckSourcesResponse, queries)
  AKIN_UNARY_CALL(Classify, Classification, queries)
  AKIN_UNARY_CALL(DeleteSources, DeleteTracksResponse, edits)
  AKIN_UNARY_CALL(DeleteTracks, DeleteTracksResponse, edits)
  AKIN_UNARY_CALL(EditTags, EditTagsResponse, edits)
  AKIN_UNARY_CALL(FinishReindex, Info, upkeep)
  AKIN_UNARY_CALL(GetInfo, Info, queries)
  AKIN_UNARY_CALL(GetTrack, Track, queries)
  AKIN_UNARY_CALL(ListSources, ListSourcesResponse, queries)
  AKIN_UNARY_CALL(ListTracks, ListTracksResponse, queries)
  AKIN_UNARY_CALL(Path, TrackList, queries)
  AKIN_UNARY_CALL(Playlist, TrackList, queries)
  AKIN_UNARY_CALL(Similar, SimilarResponse, queries)
  AKIN_UNARY_CALL(SimilarBatch, SimilarBatchResponse, queries)
#undef AKIN_AUDIO_CALL
#undef AKIN_UNARY_CALL

  grpc::Status FindDuplicates(ServerContext* context, const v1::FindDuplicatesRequest* request,
                              ServerWriter<v1::TrackList>* writer) override {
    return HandleStream("FindDuplicates", *context, [&](Transfer& transfer) -> absl::Status {
      std::vector<v1::TrackList> groups;
      AKIN_RETURN_IF_ERROR(Answer(*context, desk_.upkeep(), groups, [&](Library& library) {
        return akin::FindDuplicates(library, *request);
      }));
      for (const v1::TrackList& group : groups)
        AKIN_RETURN_IF_ERROR(Send(group, *writer, transfer));
      return absl::OkStatus();
    });
  }

  grpc::Status Backup(ServerContext* context, const v1::BackupRequest* /*request*/,
                      ServerWriter<v1::BackupPiece>* writer) override {
    return HandleStream("Backup", *context, [&](Transfer& transfer) -> absl::Status {
      UniqueFd copy;
      AKIN_RETURN_IF_ERROR(Answer(*context, desk_.upkeep(), copy, akin::Backup));
      v1::BackupPiece piece;
      for (int64_t offset = 0;; offset += piece.data().size()) {
        AKIN_ASSIGN_OR_RETURN(*piece.mutable_data(), ReadAt(copy.get(), offset, kPieceBytes));
        if (piece.data().empty()) return absl::OkStatus();
        AKIN_RETURN_IF_ERROR(Send(piece, *writer, transfer));
      }
    });
  }

  grpc::Status Restore(ServerContext* context, ServerReader<v1::RestoreRequest>* reader,
                       v1::Info* response) override {
    return HandleStream("Restore", *context, [&](Transfer& transfer) -> absl::Status {
      const absl::StatusOr<TemporaryFile> file =
          TemporaryFile::Create(desk_.library().scratch_folder());
      AKIN_RETURN_IF_ERROR(OnServersDisk(file.status()));
      const auto append = [&](absl::string_view bytes) {
        return OnServersDisk(WriteAll(file->fd(), bytes));
      };
      AKIN_ASSIGN_OR_RETURN(const auto header,
                            Receive(*context, *reader, transfer, kMaxBackupBytes, append));
      return Answer(*context, desk_.upkeep(), *response,
                    [&](Library& library) { return akin::Restore(library, header, file->path()); });
    });
  }

  grpc::Status StartReindex(ServerContext* context, ServerReader<v1::StartReindexRequest>* reader,
                            v1::Info* response) override {
    return HandleStream("StartReindex", *context, [&](Transfer& transfer) -> absl::Status {
      std::string data;
      const auto append = [&](absl::string_view bytes) {
        absl::StrAppend(&data, bytes);
        return absl::OkStatus();
      };
      AKIN_ASSIGN_OR_RETURN(const auto header, Receive(*context, *reader, transfer,
                                                       kRoles.size() * kMaxModelBytes, append));
      return Answer(*context, desk_.upkeep(), *response,
                    [&](Library& library) { return akin::StartReindex(library, header, data); });
    });
  }

 private:
  grpc::Status Handle(const char* call, ServerContext& context,
                      const std::function<absl::Status()>& work) {
    FrontDesk::Caller caller{call, context.peer(), {}};
    if (const auto entry = context.client_metadata().find(kAuthorizationKey);
        entry != context.client_metadata().end()) {
      caller.authorization = {entry->second.data(), entry->second.size()};
    }
    const absl::Status status = desk_.Admit(caller, work);
    if (HasCause(status, Cause::kOverloaded))
      context.AddTrailingMetadata(kRetryAfterKey, kRetryAfterMs);
    return {static_cast<grpc::StatusCode>(status.code()),
            CleanText(status.message(), kMaxMessageBytes)};
  }

  grpc::Status HandleStream(const char* call, ServerContext& context,
                            const std::function<absl::Status(Transfer&)>& work) {
    return Handle(call, context,
                  [&] { return desk_.transfers().Run([&] { context.TryCancel(); }, work); });
  }

  template <typename Response, typename Operation>
  absl::Status Perform(ServerContext& context, Response& response, const Operation& operation) {
    return desk_.library().Run(CancellationOf(context), [&](Library& library) -> absl::Status {
      AKIN_ASSIGN_OR_RETURN(response, operation(library));
      if constexpr (std::is_same_v<Response, v1::Info>)
        response.set_analysis_slots(desk_.analysis_slots());
      return absl::OkStatus();
    });
  }

  template <typename Response, typename Operation>
  absl::Status Answer(ServerContext& context, Gate& gate, Response& response,
                      const Operation& operation) {
    return gate.Run(CancellationOf(context), [&] { return Perform(context, response, operation); });
  }

  // Receives a whole upload, and calls `operation` with it on a thread of `pool`.
  template <typename Request, typename Response, typename Operation>
  absl::Status Analyse(ServerContext& context, ServerReader<Request>& reader, Transfer& transfer,
                       AnalysisPool& pool, Response& response, const Operation& operation) {
    Spool spool(desk_.library().scratch_folder());
    const auto append = [&](absl::string_view bytes) { return spool.Append(bytes); };
    AKIN_ASSIGN_OR_RETURN(const auto header,
                          Receive(context, reader, transfer, kMaxUploadBytes, append));
    return pool.Run(CancellationOf(context), [&](Decoder& decoder) {
      const Upload upload = [&](const Listener& listener) {
        return decoder.Decode(spool.fd(), listener, CancellationOf(context));
      };
      return Perform(context, response,
                     [&](Library& library) { return operation(library, header, upload); });
    });
  }

  template <typename Message>
  static absl::Status Send(const Message& message, ServerWriter<Message>& writer,
                           Transfer& transfer) {
    return transfer.Await([&] { return writer.Write(message); })
               ? absl::OkStatus()
               : absl::CancelledError("cancelled");
  }

  FrontDesk& desk_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeService(FrontDesk& desk) {
  return std::make_unique<Service>(desk);
}

}  // namespace akin
