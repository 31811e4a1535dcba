#include "server/library/messages.h"

#include "common/limits.h"
#include "common/text.h"

namespace akin {
namespace {

absl::StatusOr<std::optional<std::string>> ParseTag(const char* name, bool is_set,
                                                    const std::string& text) {
  if (!is_set) return std::nullopt;
  AKIN_RETURN_IF_ERROR(CheckLength(name, text, kMaxTagBytes));
  return CleanText(text, kMaxTagBytes);
}

}  // namespace

void ToMessage(const Track& track, v1::Track& message) {
  message.set_id(track.id);
  // One damaged byte would otherwise make the whole answer unreadable to a client.
  message.set_uri(ToValidUtf8(track.source.uri));
  message.set_origin(ToValidUtf8(track.source.origin));
  message.set_title(ToValidUtf8(track.tags.title));
  message.set_artist(ToValidUtf8(track.tags.artist));
  message.set_album(ToValidUtf8(track.tags.album));
  message.set_genre(ToValidUtf8(track.tags.genre));
  message.set_predicted_genre(ToValidUtf8(track.predicted_genre));
  message.set_cut_number(track.number);
  message.set_start_seconds(track.start_seconds);
  message.set_year(track.tags.year);
  message.set_duration_seconds(track.duration_seconds);
}

absl::StatusOr<SourceName> ParseSource(const v1::Source& message) {
  AKIN_RETURN_IF_ERROR(CheckLength("URI", message.uri(), kMaxUriBytes));
  AKIN_RETURN_IF_ERROR(CheckLength("origin", message.origin(), kMaxOriginBytes));
  return SourceName{message.origin(), message.uri()};
}

absl::StatusOr<TagEdits> ParseEdits(const v1::TagEdits& message) {
  TagEdits edits;
  AKIN_ASSIGN_OR_RETURN(edits.title, ParseTag("title", message.has_title(), message.title()));
  AKIN_ASSIGN_OR_RETURN(edits.artist, ParseTag("artist", message.has_artist(), message.artist()));
  AKIN_ASSIGN_OR_RETURN(edits.album, ParseTag("album", message.has_album(), message.album()));
  AKIN_ASSIGN_OR_RETURN(edits.genre, ParseTag("genre", message.has_genre(), message.genre()));
  if (message.year() < 0 || message.year() > kMaxYear) {
    return InvalidArgument("the year must be from 0 to ", kMaxYear, ", not ", message.year());
  }
  if (message.has_year()) edits.year = message.year();
  return edits;
}

absl::StatusOr<TimeRange> ParseRange(const v1::TimeRange& message) {
  TimeRange range;
  // Adding 0 turns -0 into 0, which would otherwise be another recording.
  range.start_seconds = message.start_seconds() + 0.0;
  if (message.end_seconds() != 0) range.end_seconds = message.end_seconds();
  if (range.start_seconds >= 0 && range.end_seconds > range.start_seconds) return range;
  return InvalidArgument("a time range must start at 0 or later, and end after its start");
}

absl::StatusOr<Role> ParseKind(v1::DescriptorKind kind) {
  switch (kind) {
    case v1::DESCRIPTOR_DEFAULT:
      return Role::kDefault;
    case v1::DESCRIPTOR_BOTTLENECK:
      return Role::kBottleneck;
    case v1::DESCRIPTOR_MCRBM:
      return Role::kMcRbm;
    default:
      return InvalidArgument("there is no kind of descriptor numbered ", kind);
  }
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
