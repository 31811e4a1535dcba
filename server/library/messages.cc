#include "server/library/messages.h"

#include "common/attribute_fields.h"
#include "common/limits.h"
#include "common/text.h"

namespace akin {

void ToMessage(const Track& track, v1::Track& message) {
  message.set_id(track.id);
  // One damaged byte would otherwise make the whole answer unreadable to a client.
  message.set_uri(ToValidUtf8(track.source.uri));
  message.set_origin(ToValidUtf8(track.source.origin));
  message.set_cut_number(track.number);
  message.set_start_seconds(track.start_seconds);
  if (track.is_missing) message.set_missing(true);
  for (const Attribute& attribute : kAttributes) SetField(attribute, track[attribute], message);
  for (const auto& [name, value] : track.labels)
    (*message.mutable_labels())[ToValidUtf8(name)] = ToValidUtf8(value);
}

absl::StatusOr<SourceName> ParseSource(const v1::Source& message) {
  AKIN_RETURN_IF_ERROR(CheckLength("URI", message.uri(), kMaxUriBytes));
  AKIN_RETURN_IF_ERROR(CheckLength("origin", message.origin(), kMaxOriginBytes));
  return SourceName{message.origin(), message.uri()};
}

absl::StatusOr<TagEdits> ParseEdits(const v1::TagEdits& message) {
  TagEdits edits = EditsOf(message);
  for (const Attribute& tag : kAttributes) {
    if (std::optional<Value>& edit = edits[tag]) {
      AKIN_ASSIGN_OR_RETURN(edit, Value::Parse(tag, edit->ToString()));
    }
  }
  return edits;
}

absl::StatusOr<TrackLabels> ParseLabels(
    const google::protobuf::Map<std::string, std::string>& message) {
  AKIN_RETURN_IF_ERROR(CheckSize("labels", static_cast<int>(message.size()), kMaxBatchSize));
  TrackLabels changes;
  for (const auto& [name, value] : message)
    AKIN_RETURN_IF_ERROR(SetLabelChange(name, value, changes));
  TrackLabels at_least;
  AKIN_RETURN_IF_ERROR(ApplyLabels(changes, at_least));
  return changes;
}

absl::StatusOr<TimeRange> ParseRange(const v1::TimeRange& message) {
  TimeRange range;
  // Adding 0 turns -0 into 0, which would otherwise be another recording.
  range.start_seconds = message.start_seconds() + 0.0;
  if (message.end_seconds() != 0) range.end_seconds = message.end_seconds();
  if (range.start_seconds >= 0 && range.end_seconds > range.start_seconds) return range;
  return InvalidArgument("a time range must start at 0 or later, and end after its start");
}

absl::StatusOr<size_t> ParseCount(const char* name, int value, int usual, int most) {
  if (value < 0 || value > most) {
    return InvalidArgument(name, " must be from 1 to ", most, ", not ", value);
  }
  return value == 0 ? usual : value;
}

absl::Status CheckSize(const char* name, int size, int most) {
  if (size <= most) return absl::OkStatus();
  return InvalidArgument("the request has ", size, " ", name, "; the limit is ", most);
}

absl::Status CheckLength(const char* name, const std::string& text, size_t max_bytes) {
  if (text.size() <= max_bytes) return absl::OkStatus();
  return InvalidArgument("the ", name, " has ", text.size(), " bytes; the limit is ", max_bytes);
}

}  // namespace akin
