#include "server/edge/http_exchange.h"

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "akin/v1/akin.pb.h"
#include "common/http/json_api.h"
#include "proto/conventions.h"

namespace akin {

absl::StatusOr<bool> HttpExchange::Read(google::protobuf::Message& message) {
  message.Clear();
  if (std::exchange(has_read_, true)) {
    AKIN_ASSIGN_OR_RETURN(std::string bytes, http_.ReadPiece());
    if (bytes.empty()) return false;
    message.GetReflection()->SetString(&message, UploadFields(method_).bytes, std::move(bytes));
  } else if (method_.client_streaming()) {
    AKIN_RETURN_IF_ERROR(ReadStartOfUpload(message));
  } else {
    AKIN_RETURN_IF_ERROR(ReadJsonBody(http_, message));
    AKIN_RETURN_IF_ERROR(SetFromQuery(http_.query(), message));
  }
  return true;
}

absl::Status HttpExchange::ReadStartOfUpload(google::protobuf::Message& piece) {
  const UploadFields fields(method_);
  const google::protobuf::Reflection& reflection = *piece.GetReflection();
  if (http_.Header("Content-Type").starts_with("multipart/"))
    return InvalidArgument("send the file itself as the body, as `curl --data-binary @FILE` does");
  AKIN_ASSIGN_OR_RETURN(std::string start, http_.ReadPiece());
  // Clients give a file any content type, and no audio, backup or model starts so.
  if (absl::StartsWith(absl::StripLeadingAsciiWhitespace(start), "{")) {
    AKIN_RETURN_IF_ERROR(ReadJsonBody(http_, piece, std::move(start)));
  } else {
    file_bytes_ =
        static_cast<int64_t>(std::min<uint64_t>(http_.stated_bytes().value_or(0), INT64_MAX));
    reflection.SetString(&piece, fields.bytes, std::move(start));
  }
  HttpCall::Query query = http_.query();
  for (auto& [path, text] : query) path = std::string(absl::StripPrefix(path, "header."));
  return SetFromQuery(query, *reflection.MutableMessage(&piece, fields.header));
}

bool HttpExchange::WantsFile() const {
  return method_.output_type() == v1::BackupPiece::descriptor() &&
         http_.Header("Accept") == "application/octet-stream";
}

bool HttpExchange::BeginStream() {
  return http_.has_begun() ||
         http_.Begin(200, WantsFile() ? "application/octet-stream" : "application/jsonl");
}

bool HttpExchange::Write(const google::protobuf::Message& message) {
  if (!method_.server_streaming()) {
    response_ = ToJson(message) + "\n";
    return true;
  }
  return BeginStream() &&
         http_.Write(WantsFile() ? static_cast<const v1::BackupPiece&>(message).data()
                                 : ToJson(message) + "\n");
}

void HttpExchange::Finish(const absl::Status& status) {
  if (status.ok() && method_.server_streaming()) {
    if (BeginStream()) http_.End();
  } else if (status.ok()) {
    http_.Respond(200, kJsonType, response_);
  } else if (!http_.has_begun()) {
    RespondWithError(http_, status);
  } else if (!WantsFile() && http_.Write(ErrorJson(status))) {
    http_.End();
  }
}

}  // namespace akin
