#pragma once

#include <google/protobuf/message.h>

#include <string>

#include "common/text.h"

namespace akin {

// Proto3 JSON on one line, default values included.
std::string ToJson(const google::protobuf::Message& message);
inline void PrintJson(const google::protobuf::Message& message) { Print(ToJson(message) + "\n"); }

}  // namespace akin
