#include "common/json.h"

#include <google/protobuf/util/json_util.h>
#include <google/protobuf/wrappers.pb.h>

#include "absl/strings/strip.h"

namespace akin {
namespace {

// Twice what any request needs.
constexpr int kMaxJsonDepth = 24;

// The library limits the depth of objects but not of arrays, each level of which takes memory. It
// also takes strings in single quotes, which are not JSON and would mislead this count.
absl::Status CheckOutline(absl::string_view json) {
  int depth = 0;
  bool is_quoted = false;
  for (size_t i = 0; i < json.size(); ++i) {
    const char byte = json[i];
    if (byte == '"') is_quoted = !is_quoted;
    if (byte == '\\') ++i;
    if (is_quoted) continue;
    if (byte == '\'') return InvalidArgument("a string is in single quotes");
    if (byte == ']' || byte == '}') --depth;
    if ((byte == '[' || byte == '{') && ++depth > kMaxJsonDepth)
      return InvalidArgument("it is nested more than ", kMaxJsonDepth, " deep");
  }
  return absl::OkStatus();
}

}  // namespace

std::string ToJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  std::string json;
  // Only an Any of an unknown type can fail, and the API has none.
  std::ignore = google::protobuf::util::MessageToJsonString(message, &json, options);
  return json;
}

std::string QuotedJson(absl::string_view bytes) {
  google::protobuf::StringValue text;
  text.set_value(ToValidUtf8(bytes));
  return ToJson(text);
}

absl::Status ParseJson(absl::string_view json, google::protobuf::Message& message) {
  const std::string fault = "the JSON is not a valid " + message.GetDescriptor()->name();
  AKIN_RETURN_IF_ERROR(WithContext(CheckOutline(json), fault));
  const auto status =
      google::protobuf::util::JsonStringToMessage({json.data(), json.size()}, &message);
  if (status.ok()) return absl::OkStatus();
  const std::string cause(status.message());
  return InvalidArgument(fault, ": ",
                         CleanText(absl::StripPrefix(cause.substr(0, cause.find('\n')), ":"), 300));
}

}  // namespace akin
