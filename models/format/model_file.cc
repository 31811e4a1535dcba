#include "models/format/model_file.h"

#include <google/protobuf/message_lite.h>
#include <xxhash.h>

#include <cstring>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"

namespace akin {
namespace {

constexpr absl::string_view kMagic = "AKINMODL";
constexpr size_t kVersionOffset = 8;
constexpr size_t kLengthOffset = 12;
constexpr size_t kHeaderBytes = 20;
constexpr size_t kChecksumBytes = 8;

template <typename Number>
void AppendNumber(Number number, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

template <typename Number>
Number NumberAt(absl::string_view bytes, size_t offset) {
  Number number = 0;
  std::memcpy(&number, bytes.data() + offset, sizeof number);
  return number;
}

}  // namespace

std::string Seal(const google::protobuf::MessageLite& message) {
  std::string bytes(kMagic);
  AppendNumber(kModelFormatVersion, bytes);
  AppendNumber<uint64_t>(message.ByteSizeLong(), bytes);
  message.AppendToString(&bytes);
  AppendNumber<uint64_t>(XXH3_64bits(bytes.data(), bytes.size()), bytes);
  return bytes;
}

absl::Status Unseal(absl::string_view bytes, google::protobuf::MessageLite& message) {
  if (!absl::StartsWith(bytes, kMagic)) return DataLoss("not an akin model file");
  if (bytes.size() < kHeaderBytes + kChecksumBytes) return DataLoss("damaged model: cut short");
  if (const auto version = NumberAt<uint32_t>(bytes, kVersionOffset);
      version > kModelFormatVersion) {
    return FailedPrecondition("model format ", version,
                              " is from a newer release; this one reads up to ",
                              kModelFormatVersion);
  }
  const size_t payload_bytes = bytes.size() - kHeaderBytes - kChecksumBytes;
  if (const auto stated = NumberAt<uint64_t>(bytes, kLengthOffset); stated != payload_bytes) {
    return DataLoss("damaged model: ", payload_bytes, " bytes of data where the header says ",
                    stated);
  }
  const size_t checked_bytes = bytes.size() - kChecksumBytes;
  if (NumberAt<uint64_t>(bytes, checked_bytes) != XXH3_64bits(bytes.data(), checked_bytes)) {
    return DataLoss("damaged model: the checksum does not match");
  }
  if (!message.ParseFromArray(bytes.data() + kHeaderBytes, static_cast<int>(payload_bytes))) {
    return DataLoss("damaged model: its contents cannot be parsed");
  }
  return absl::OkStatus();
}

std::string Digest(absl::string_view bytes) {
  return absl::StrFormat("%016x", XXH3_64bits(bytes.data(), bytes.size()));
}

}  // namespace akin
