#include "client/rpc/json.h"

#include <google/protobuf/util/json_util.h>

namespace akin {

std::string ToJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  std::string json;
  // Only an Any of an unknown type can fail, and the API has none.
  std::ignore = google::protobuf::util::MessageToJsonString(message, &json, options);
  return json;
}

}  // namespace akin
