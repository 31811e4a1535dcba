#include "client/players/m3u.h"

#include <cmath>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "common/text.h"
#include "common/uri.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

bool FitsALine(const std::string& text) {
  return Printable(text) == text && CleanText(text, text.size()) == text;
}

std::string Location(const std::string& uri, const M3uOptions& options) {
  const std::optional<fs::path> path = PathOfUri(uri);
  if (!path) return Printable(uri.starts_with('#') ? "./" + uri : uri);
  for (const auto& [from, to] : options.prefix_map) {
    const std::string folder = fs::path(from) / "";
    if (!path->native().starts_with(folder)) continue;
    const std::string rest = path->native().substr(folder.size());
    const std::string base = to.empty() || to.ends_with('/') ? to : to + "/";
    if (absl::StrContains(to, "://")) return Printable(base) + PercentEncoded(rest);
    if (!FitsALine(base + rest)) return base.starts_with('/') ? FileUri(base + rest) : uri;
    return (base + rest).starts_with('#') ? absl::StrCat("./", base, rest) : base + rest;
  }
  const std::string name =
      options.relative_to.empty() ? *path : path->lexically_relative(options.relative_to);
  if (!FitsALine(name)) return FileUri(*path);
  // Otherwise it would read as a comment, or as a URL.
  return name.starts_with('#') || name.find(':') < name.find('/') ? "./" + name : name;
}

bool PlaysAsOneStream(const v1::TrackList& list) {
  std::set<std::string> extensions;
  for (const v1::Track& track : list.tracks()) {
    const std::string path = PathOfUri(track.uri()).value_or("");
    // FFmpeg does not decode the escapes of a file:// URI.
    if (track.cut_number() != 0 || !FitsALine(path)) return false;
    extensions.insert(absl::AsciiStrToLower(fs::path(path).extension().string()));
  }
  return extensions.size() == 1 &&
         std::set<std::string>{".flac", ".mp3", ".ogg"}.contains(*extensions.begin());
}

}  // namespace

std::string ToM3u(const v1::TrackList& list, const M3uOptions& options) {
  std::string entries;
  int64_t longest_seconds = 0;
  for (const v1::Track& track : list.tracks()) {
    const std::string title = track.title().empty()
                                  ? PathOfUri(track.uri()).value_or(track.uri()).stem().string()
                                  : track.title();
    const int64_t seconds = std::llround(track.duration_seconds());
    longest_seconds = std::max(longest_seconds, seconds);
    // FFmpeg and mpv look for HLS tags anywhere in the file, even in the middle of a line.
    const std::string shown = absl::StrReplaceAll(
        Printable(track.artist().empty() ? title : track.artist() + " - " + title),
        {{"#EXT", "# EXT"}});
    absl::StrAppend(&entries, "#EXTINF:", seconds, ",", shown, "\n");
    if (track.cut_number() != 0) {
      absl::StrAppendFormat(&entries, "#EXTVLCOPT:start-time=%.3f\n#EXTVLCOPT:stop-time=%.3f\n",
                            track.start_seconds(),
                            track.start_seconds() + track.duration_seconds());
    }
    absl::StrAppend(&entries, Location(track.uri(), options), "\n");
  }
  if (options.plain || !PlaysAsOneStream(list)) return "#EXTM3U\n" + entries;
  return absl::StrCat("#EXTM3U\n#EXT-X-TARGETDURATION:", longest_seconds, "\n", entries,
                      "#EXT-X-ENDLIST\n");
}

}  // namespace akin
