#pragma once

#include <cstdint>
#include <string>

#include "common/limits.h"
#include "common/status.h"

namespace google::protobuf {
class MessageLite;
}

namespace akin {

// The container of models and checkpoints: a header, a message and a checksum. docs/formats.md
// gives the bytes.

inline constexpr uint32_t kModelFormatVersion = 1;

std::string Seal(const google::protobuf::MessageLite& message);

// DATA_LOSS for bytes that are foreign, cut short or altered; FAILED_PRECONDITION for a newer
// format.
absl::Status Unseal(absl::string_view bytes, google::protobuf::MessageLite& message);

// 16 hex digits that identify `bytes`.
std::string Digest(absl::string_view bytes);

}  // namespace akin
