#include <algorithm>

#include "models/audio/decode.h"
#include "server/messages.h"
#include "server/operations.h"

namespace akin {
namespace {

// Gives `track` the analysis of the same recording, if the library has a sound one.
absl::StatusOr<bool> ReuseAnalysis(const Library& library, NewTrack& track) {
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, library.Read());
  AKIN_ASSIGN_OR_RETURN(std::optional<Analysis> known, snapshot->FindAnalysis(track.recording));
  if (!known || known->genre.genres.empty()) return false;
  for (const auto& [role, model] : library.analyser().models()) {
    if (!library.IsSound(role, known->descriptors[role])) return false;
  }
  track.analysis = *std::move(known);
  return true;
}

}  // namespace

absl::StatusOr<v1::AddResponse> Add(Library& library, const v1::AddRequest::Header& header,
                                    const Upload& upload) {
  Source source;
  AKIN_ASSIGN_OR_RETURN(source.name, ParseSource(header.source()));
  if (source.name.uri.empty()) return InvalidArgument("the URI is empty");
  if (header.size_bytes() != 0 && header.size_bytes() != upload.size_bytes) {
    return absl::AbortedError(absl::StrCat("received ", upload.size_bytes, " bytes instead of ",
                                           header.size_bytes(),
                                           "; is the file still being written?"));
  }
  NewTrack track;
  AKIN_ASSIGN_OR_RETURN(track.edits, ParseEdits(header.tags()));

  const auto choose = [&](const SourceInfo& info) -> absl::StatusOr<std::vector<TimeRange>> {
    source.audio_hash = info.audio_hash;
    track.file_tags = info.tags;
    track.duration_seconds = info.duration_seconds;
    track.recording = RecordingKey(info.audio_hash, track.range);
    AKIN_ASSIGN_OR_RETURN(const bool reused, ReuseAnalysis(library, track));
    return std::vector<TimeRange>(reused ? 0 : 1);
  };
  const auto hear = [&](size_t /*index*/, const absl::StatusOr<Sound>& sound) -> absl::Status {
    AKIN_RETURN_IF_ERROR(sound.status());
    AKIN_ASSIGN_OR_RETURN(track.analysis, library.analyser().Analyse(*sound));
    return absl::OkStatus();
  };
  AKIN_RETURN_IF_ERROR(DecodeAudio(upload.fd, {choose, hear}, upload.is_cancelled));
  if (upload.is_cancelled()) return absl::CancelledError("cancelled");
  AKIN_ASSIGN_OR_RETURN(const TrackChanges changes, library.PutSource(source, {&track, 1}));
  v1::AddResponse response;
  for (const Track& written : changes.written) ToMessage(written, *response.add_tracks());
  return response;
}

}  // namespace akin
