#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/players/location.h"

namespace akin {
namespace {

// With its length before it, a value may hold any bytes.
std::string EdlValue(const std::string& bytes) {
  return absl::StrCat("%", bytes.size(), "%", bytes);
}

}  // namespace

std::string ToEdl(const v1::TrackList& list, const PlaylistStyle& style) {
  std::string text = "# mpv EDL v0\n";
  for (const v1::Track& track : list.tracks()) {
    const Location location = Location::Of(track.uri(), style);
    text += EdlValue(location.kind == Location::kPath ? Anchored(location.text) : location.text);
    if (track.cut_number() != 0)
      absl::StrAppendFormat(&text, ",%.3f,%.3f", track.start_seconds(), track.duration_seconds());
    absl::StrAppend(&text, ",title=", EdlValue(LabelOf(track)), "\n");
  }
  return text;
}

}  // namespace akin
