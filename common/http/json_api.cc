#include "common/http/json_api.h"

#include <google/protobuf/descriptor.h>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "common/address.h"
#include "common/cause.h"
#include "common/limits.h"

namespace akin {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

absl::Status SetByPath(const std::string& path, const std::string& text, Message& message) {
  const std::pair<std::string, std::string> names = absl::StrSplit(path, absl::MaxSplits('.', 1));
  const auto& [name, rest] = names;
  const google::protobuf::Descriptor& type = *message.GetDescriptor();
  const FieldDescriptor* field = type.FindFieldByName(name);
  if (field == nullptr) field = type.FindFieldByCamelcaseName(name);
  if (field == nullptr) return InvalidArgument("there is no such field");
  const bool is_message = field->message_type() != nullptr;
  if (!rest.empty() && !field->is_map()) {
    if (!is_message || field->is_repeated())
      return InvalidArgument("give ", name, " whole, as JSON");
    return SetByPath(rest, text, *message.GetReflection()->MutableMessage(&message, field));
  }
  const bool is_bare = rest.empty() && (is_message || field->type() == FieldDescriptor::TYPE_BOOL);
  std::string value = is_bare ? text : QuotedJson(text);
  if (!rest.empty()) value = absl::StrCat("{", QuotedJson(rest), ":", value, "}");
  if (field->is_repeated() && !field->is_map()) value = absl::StrCat("[", value, "]");
  const std::unique_ptr<Message> part(message.New());
  AKIN_RETURN_IF_ERROR(ParseJson(absl::StrCat("{\"", name, "\":", value, "}"), *part));
  const auto size = [&] { return message.GetReflection()->FieldSize(message, field); };
  const int size_before = field->is_map() ? size() : 0;
  message.MergeFrom(*part);
  if (field->is_map() && !rest.empty() && size() == size_before)
    return InvalidArgument("it is given twice; part several values by ;");
  return absl::OkStatus();
}

}  // namespace

int HttpStatusOf(absl::StatusCode code) {
  switch (code) {
    using enum absl::StatusCode;
    case kOk:
      return 200;
    case kFailedPrecondition:
    case kInvalidArgument:
    case kOutOfRange:
      return 400;
    case kUnauthenticated:
      return 401;
    case kPermissionDenied:
      return 403;
    case kNotFound:
      return 404;
    case kAborted:
    case kAlreadyExists:
      return 409;
    case kResourceExhausted:
      return 429;
    case kCancelled:
      return 499;
    case kUnimplemented:
      return 501;
    case kUnavailable:
      return 503;
    case kDeadlineExceeded:
      return 504;
    default:
      return 500;
  }
}

std::string ErrorJson(const absl::Status& status) {
  return absl::StrCat(R"({"error":{"code":)", HttpStatusOf(status.code()), R"(,"message":)",
                      QuotedJson(CleanText(status.message(), kMaxErrorBytes)), R"(,"status":")",
                      absl::StatusCodeToString(status.code()), "\"}}\n");
}

void RespondWithError(HttpCall& call, const absl::Status& status) {
  if (HasCause(status, Cause::kOverloaded) || absl::IsUnavailable(status))
    call.AddHeader("Retry-After", "1");
  if (absl::IsUnauthenticated(status)) call.AddHeader("WWW-Authenticate", "Bearer");
  call.Respond(HttpStatusOf(status.code()), kJsonType, ErrorJson(status));
}

absl::Status SetFromQuery(const HttpCall::Query& query, Message& message) {
  for (const auto& [path, text] : query) {
    AKIN_RETURN_IF_ERROR(WithContext(ToValidUtf8(text) == text ? SetByPath(path, text, message)
                                                               : InvalidArgument("it is not UTF-8"),
                                     "the parameter " + CleanText(path, 100)));
  }
  return absl::OkStatus();
}

absl::Status ReadJsonBody(HttpCall& call, Message& request, std::string start) {
  AKIN_ASSIGN_OR_RETURN(const std::string body, call.ReadBody(kMaxRequestBytes, std::move(start)));
  return absl::StripAsciiWhitespace(body).empty() ? absl::OkStatus() : ParseJson(body, request);
}

bool IsLoopbackHost(const std::string& host) {
  const bool has_port = !host.ends_with(']') && host.find(':') != std::string::npos;
  const auto address = Address::Parse(absl::AsciiStrToLower(has_port ? host : host + ":80"));
  return address.ok() && address->IsLoopback();
}

}  // namespace akin
