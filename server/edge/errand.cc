#include "server/edge/errand.h"

#include <sys/stat.h>

#include "akin/v1/akin.pb.h"
#include "common/text.h"
#include "proto/conventions.h"

namespace akin {
namespace {

using google::protobuf::FieldDescriptor;

// The size that a header states of its upload, or 0.
int64_t StatedBytes(const Errand::Message& header) {
  const FieldDescriptor* field = header.GetDescriptor()->FindFieldByName("size_bytes");
  return field == nullptr ? 0 : header.GetReflection()->GetInt64(header, field);
}

// The size first; -1 if the file can no longer be reached.
std::array<int64_t, 3> VersionOf(const UniqueFd& file) {
  struct stat status {};
  if (fstat(file.get(), &status) != 0) return {-1};
  return {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

}  // namespace

absl::Status Errand::ReadRequest(Message& request) {
  AKIN_ASSIGN_OR_RETURN(const bool has_arrived, exchange_.Read(request));
  return has_arrived ? absl::OkStatus() : InvalidArgument("the request is missing");
}

absl::StatusOr<bool> Errand::ReadPiece(Message& piece) {
  absl::StatusOr<bool> has_arrived;
  transfer_->Await([&] { has_arrived = exchange_.Read(piece); });
  return has_arrived;
}

absl::StatusOr<int64_t> Errand::Borrow(absl::string_view ticket) {
  AKIN_ASSIGN_OR_RETURN(UniqueFd file, desk_.hatch().Claim(ticket));
  const std::array<int64_t, 3> version = VersionOf(file);
  lent_ = {std::move(file), version};
  return version.front();
}

absl::Status Errand::Receive(Message& header, int64_t max_bytes, File file) {
  const std::unique_ptr<Message> piece = NewRequest(*call_.method);
  const UploadFields fields(*call_.method);
  const google::protobuf::Reflection& reflection = *piece->GetReflection();
  AKIN_ASSIGN_OR_RETURN(bool has_piece, ReadPiece(*piece));
  if (!has_piece || !reflection.HasField(*piece, fields.header))
    return InvalidArgument("the first message of an upload must hold the header");
  header.CopyFrom(reflection.GetMessage(*piece, fields.header));

  const int64_t stated_bytes =
      StatedBytes(header) != 0 ? StatedBytes(header) : exchange_.stated_bytes();
  upload_.emplace(desk_.upload_room(),
                  UploadRoom::Share::Kind{.is_writer = call_.right == Right::kWrite,
                                          .is_named = file == File::kNamed});
  int64_t bytes = 0;
  if (const auto ticket = exchange_.loan_ticket(); ticket && file == File::kAudio) {
    AKIN_ASSIGN_OR_RETURN(bytes, Borrow(*ticket));
  }
  while (has_piece) {
    std::string unused;
    const std::string& more = reflection.GetStringReference(*piece, fields.bytes, &unused);
    bytes += static_cast<int64_t>(more.size());
    if (std::max(bytes, stated_bytes) > max_bytes) {
      return absl::OutOfRangeError(
          absl::StrCat("the upload is larger than the limit of ", max_bytes / 0x1p30, " GiB"));
    }
    if (!lent_) {
      AKIN_RETURN_IF_ERROR(upload_->Claim(stated_bytes));
      AKIN_RETURN_IF_ERROR(upload_->Append(more));
    }
    AKIN_ASSIGN_OR_RETURN(has_piece, ReadPiece(*piece));
  }
  // A broken stream ends like a complete one, and half a file must never be stored.
  if (exchange_.IsCancelled()) return absl::CancelledError("cancelled");
  if (stated_bytes != 0 && stated_bytes != bytes) {
    return absl::AbortedError(absl::StrCat("received ", bytes, " bytes instead of ", stated_bytes,
                                           "; is the file still being written?"));
  }
  return upload_->Complete();
}

absl::Status Errand::Run(const IsCancelled& is_cancelled,
                         const std::function<absl::Status(Library&)>& operation) {
  return desk_.library().Run(is_cancelled, [&](Library& library) {
    AKIN_RETURN_IF_ERROR(operation(library));
    damage_ = library.damage();
    return absl::OkStatus();
  });
}

absl::Status Errand::Perform(const std::function<absl::Status(Library&)>& operation) {
  const IsCancelled is_cancelled = [this] { return exchange_.IsCancelled(); };
  return desk_.GateOf(call_.queue)
      .Run(
          is_cancelled, [&] { return Run(is_cancelled, operation); },
          call_.right == Right::kWrite ? Gate::Rank::kFirst : Gate::Rank::kOrdinary);
}

absl::Status Errand::Analyse(
    const std::function<absl::Status(Library&, const Upload&)>& operation) {
  const Spool& spool = upload_->spool();
  const IsCancelled is_cancelled = [&] { return exchange_.IsCancelled() || spool.is_dropped(); };
  const absl::Status status = desk_.PoolOf(call_.queue).Run(is_cancelled, [&](Decoder& decoder) {
    const Upload upload = [&](const Listener& listener) {
      absl::Status decoded =
          decoder.Decode(lent_ ? lent_->fd.get() : spool.fd(), listener, is_cancelled);
      if (!lent_ || VersionOf(lent_->fd) == lent_->version) return decoded;
      return absl::AbortedError("the file changed while it was read; is it still being written?");
    };
    return Run(is_cancelled, [&](Library& library) { return operation(library, upload); });
  });
  return spool.is_dropped() ? Overloaded() : status;
}

absl::Status Errand::Respond(Message& response) {
  if (response.GetDescriptor() == v1::Info::descriptor())
    static_cast<v1::Info&>(response).set_analysis_slots(desk_.analysis_slots());
  if (!damage_.empty()) {
    if (const FieldDescriptor* field = DamageField(*response.GetDescriptor()))
      response.GetReflection()->SetString(&response, field, ToValidUtf8(damage_));
  }
  return exchange_.Write(response) ? absl::OkStatus() : absl::CancelledError("cancelled");
}

absl::Status Errand::Send(const Message& message) {
  bool is_sent = false;
  transfer_->Await([&] { is_sent = exchange_.Write(message); });
  return is_sent ? absl::OkStatus() : absl::CancelledError("cancelled");
}

}  // namespace akin
