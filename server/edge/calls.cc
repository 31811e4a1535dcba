#include "server/edge/calls.h"

#include "akin/v1/akin.calls.h"
#include "common/limits.h"
#include "server/edge/errand.h"
#include "server/ingest/ingest.h"
#include "server/queries/queries.h"
#include "server/upkeep/upkeep.h"

namespace akin {
namespace {

constexpr size_t kPieceBytes = 256 << 10;

template <typename Request>
using Answer = absl::StatusOr<typename v1::CallOf<Request>::Response>;

// There is a Row for each form that an operation may have. Its request tells which call it is.

// One request, one response.
template <typename Request>
Call Row(Answer<Request> (*operation)(Library&, const Request&), Right right, Queue queue) {
  return {v1::MethodOf<Request>(), right, queue, [operation](Errand& errand) {
            Request request;
            AKIN_RETURN_IF_ERROR(errand.ReadRequest(request));
            Answer<Request> answer;
            AKIN_RETURN_IF_ERROR(errand.Perform(
                [&](Library& library) { return (answer = operation(library, request)).status(); }));
            return errand.Respond(*answer);
          }};
}

// A header and audio, one response.
template <typename Header>
Call Row(Answer<Header> (*operation)(Library&, const Header&, const Upload&), Right right,
         Queue queue) {
  return {v1::MethodOf<Header>(), right, queue, [operation](Errand& errand) {
            Header header;
            AKIN_RETURN_IF_ERROR(errand.Receive(header, kMaxUploadBytes, Errand::File::kAudio));
            Answer<Header> answer;
            AKIN_RETURN_IF_ERROR(errand.Analyse([&](Library& library, const Upload& upload) {
              return (answer = operation(library, header, upload)).status();
            }));
            return errand.Respond(*answer);
          }};
}

// One request, a stream of responses. Those that tell of progress go ahead of the others.
template <typename Request, typename Response>
Call Row(absl::StatusOr<std::vector<Response>> (*operation)(
             Library&, const Request&, const std::function<void(const Response&)>&),
         Right right, Queue queue) {
  static_assert(std::is_same_v<Response, typename v1::CallOf<Request>::Response>);
  return {v1::MethodOf<Request>(), right, queue, [operation](Errand& errand) {
            Request request;
            AKIN_RETURN_IF_ERROR(errand.ReadRequest(request));
            absl::StatusOr<std::vector<Response>> answer;
            const auto tell = [&](const Response& progress) {
              errand.Send(progress).IgnoreError();
            };
            AKIN_RETURN_IF_ERROR(errand.Perform([&](Library& library) {
              return (answer = operation(library, request, tell)).status();
            }));
            for (const Response& response : *answer) AKIN_RETURN_IF_ERROR(errand.Send(response));
            return errand.damage().empty() ? absl::OkStatus() : DataLoss(errand.damage());
          }};
}

// A call that moves a file of its own kind.
template <typename Request>
Call Row(absl::Status (*run)(Errand&), Right right, Queue queue) {
  return {v1::MethodOf<Request>(), right, queue, run};
}

absl::Status SendBackup(Errand& errand) {
  v1::BackupRequest request;
  AKIN_RETURN_IF_ERROR(errand.ReadRequest(request));
  absl::StatusOr<UniqueFd> copy;
  AKIN_RETURN_IF_ERROR(
      errand.Perform([&](Library& library) { return (copy = Backup(library)).status(); }));
  v1::BackupPiece piece;
  for (int64_t offset = 0;; offset += piece.data().size()) {
    AKIN_ASSIGN_OR_RETURN(*piece.mutable_data(), ReadAt(copy->get(), offset, kPieceBytes));
    if (piece.data().empty()) return absl::OkStatus();
    AKIN_RETURN_IF_ERROR(errand.Send(piece));
  }
}

absl::Status ReceiveBackup(Errand& errand) {
  v1::RestoreRequest::Header header;
  AKIN_RETURN_IF_ERROR(errand.Receive(header, kMaxBackupBytes, Errand::File::kNamed));
  v1::Info info;
  AKIN_RETURN_IF_ERROR(errand.Perform([&](Library& library) -> absl::Status {
    AKIN_ASSIGN_OR_RETURN(info, Restore(library, header, errand.received_path()));
    return absl::OkStatus();
  }));
  return errand.Respond(info);
}

absl::Status ReceiveModels(Errand& errand) {
  constexpr size_t kMaxBytes = kRoles.size() * kMaxModelBytes;
  v1::StartReindexRequest::Header header;
  AKIN_RETURN_IF_ERROR(errand.Receive(header, kMaxBytes, Errand::File::kNameless));
  v1::Info info;
  // They are read only with a place in the queue, which bounds how many are in memory.
  AKIN_RETURN_IF_ERROR(errand.Perform([&](Library& library) -> absl::Status {
    AKIN_ASSIGN_OR_RETURN(const std::string data, ReadFile(errand.received_path(), kMaxBytes));
    AKIN_ASSIGN_OR_RETURN(info, StartReindex(library, header, data));
    return absl::OkStatus();
  }));
  return errand.Respond(info);
}

}  // namespace

const std::vector<Call>& Calls() {
  using enum Queue;
  using enum Right;
  static const std::vector<Call> kCalls = {
      Row(Add, kWrite, kAdditions),
      Row<v1::BackupRequest>(SendBackup, kWrite, kUpkeep),
      Row(CheckLibrary, kRead, kUpkeep),
      Row(CheckSources, kRead, kQueries),
      Row(Classify, kRead, kQueries),
      Row(ClassifyAudio, kRead, kQuestions),
      Row(DeleteSources, kWrite, kEdits),
      Row(DeleteTracks, kWrite, kEdits),
      Row(Describe, kRead, kQuestions),
      Row(EditTags, kWrite, kEdits),
      Row(FindDuplicates, kRead, kUpkeep),
      Row(FinishReindex, kWrite, kUpkeep),
      Row(GetInfo, kRead, kQueries),
      Row(GetScanRules, kRead, kQueries),
      Row(GetTrack, kRead, kQueries),
      Row(ListSources, kRead, kQueries),
      Row(ListTracks, kRead, kQueries),
      Row(MarkSources, kWrite, kEdits),
      Row(MoveSources, kWrite, kUpkeep),
      Row(Path, kRead, kQueries),
      Row(Playlist, kRead, kQueries),
      Row<v1::RestoreRequest>(ReceiveBackup, kWrite, kUpkeep),
      Row(SetScanRules, kWrite, kEdits),
      Row(Similar, kRead, kQueries),
      Row(SimilarBatch, kRead, kQueries),
      Row(SimilarGroups, kRead, kQueries),
      Row(SimilarToAudio, kRead, kQuestions),
      Row<v1::StartReindexRequest>(ReceiveModels, kWrite, kUpkeep),
  };
  return kCalls;
}

}  // namespace akin
