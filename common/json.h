#pragma once

#include <google/protobuf/message.h>

#include <string>

#include "common/status.h"
#include "common/text.h"

// The proto3 JSON mapping, as the CLI, the HTTP port and the page have it.

namespace akin {

// On one line, default values included.
std::string ToJson(const google::protobuf::Message& message);
inline void PrintJson(const google::protobuf::Message& message) { Print(ToJson(message) + "\n"); }

// Any bytes as a JSON string, with its quotes.
std::string QuotedJson(absl::string_view bytes);

// Replaces the contents of `message`. INVALID_ARGUMENT names the fault, such as an unknown field.
absl::Status ParseJson(absl::string_view json, google::protobuf::Message& message);

}  // namespace akin
