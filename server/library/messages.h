#pragma once

#include "akin/v1/akin.pb.h"
#include "storage/catalogue.h"

// Between the API's messages and the library's records. What comes in is checked here, and a fault
// is INVALID_ARGUMENT.

namespace akin {

void ToMessage(const Track& track, v1::Track& message);

// The URI may be empty.
absl::StatusOr<SourceName> ParseSource(const v1::Source& message);
absl::StatusOr<TagEdits> ParseEdits(const v1::TagEdits& message);
absl::StatusOr<TrackLabels> ParseLabels(
    const google::protobuf::Map<std::string, std::string>& message);
absl::StatusOr<TimeRange> ParseRange(const v1::TimeRange& message);

// A count from 1 to `most`, where 0 stands for `usual`.
absl::StatusOr<size_t> ParseCount(const char* name, int value, int usual, int most);
absl::Status CheckLength(const char* name, const std::string& text, size_t max_bytes);
// Of a repeated field.
absl::Status CheckSize(const char* name, int size, int most);

}  // namespace akin
