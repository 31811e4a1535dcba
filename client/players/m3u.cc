#include "client/players/m3u.h"

#include <cmath>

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

// Players strip the spaces around a line.
bool FitsALine(const std::string& text) {
  return Printable(text) == text && CleanText(text, text.size()) == text;
}

// VLC reads a path as a URL, where mpv takes it as it is. No spelling of these suits both.
bool HasUrlSyntax(const std::string& path) {
  for (size_t i = 0; i + 2 < path.size(); ++i) {
    if (path[i] == '%' && absl::ascii_isxdigit(path[i + 1]) && absl::ascii_isxdigit(path[i + 2]))
      return true;
  }
  return path.find_first_of("#?") != std::string::npos;
}

// With "./" before it if its start would be stripped, or read as a comment or as a URL's scheme.
std::string Anchored(const std::string& path) {
  const bool is_misread =
      path.starts_with('#') || path.find(':') < path.find('/') || !FitsALine(path);
  return is_misread && !path.starts_with('/') ? "./" + path : path;
}

std::string Location(const std::string& uri, const M3uOptions& options) {
  const std::optional<fs::path> path = PathOfUri(uri);
  if (!path) return Printable(uri.starts_with('#') ? "./" + uri : uri);
  std::string line =
      Anchored(options.relative_to.empty() ? *path : path->lexically_relative(options.relative_to));
  for (const auto& [from, to] : options.prefix_map) {
    const std::string folder = fs::path(from) / "";
    if (!path->native().starts_with(folder)) continue;
    const std::string rest = path->native().substr(folder.size());
    const std::string base = to.empty() || to.ends_with('/') ? to : to + "/";
    if (absl::StrContains(to, "://")) return Printable(base) + PercentEncoded(rest);
    // A drive, as in C:/Music, is on another machine, where the file's own URI would be of no use.
    if (to.find(':') == 1 && FitsALine(base + rest)) return base + rest;
    line = Anchored(base + rest);
    break;
  }
  if (FitsALine(line) && (options.plain || !HasUrlSyntax(line))) return line;
  return FileUri(line.starts_with('/') ? fs::path(line) : *path);
}

std::string Directives(const v1::Track& track) {
  const std::string title = track.title().empty()
                                ? PathOfUri(track.uri()).value_or(track.uri()).stem().string()
                                : track.title();
  // FFmpeg and mpv look for HLS tags anywhere in the file, even in the middle of a line.
  const std::string shown = absl::StrReplaceAll(
      Printable(track.artist().empty() ? title : track.artist() + " - " + title),
      {{"#EXT", "# EXT"}});
  std::string lines =
      absl::StrCat("#EXTINF:", std::llround(track.duration_seconds()), ",", shown, "\n");
  if (track.cut_number() != 0) {
    absl::StrAppendFormat(&lines, "#EXTVLCOPT:start-time=%.3f\n#EXTVLCOPT:stop-time=%.3f\n",
                          track.start_seconds(), track.start_seconds() + track.duration_seconds());
  }
  return lines;
}

}  // namespace

std::string ToM3u(const v1::TrackList& list, const M3uOptions& options) {
  std::string text = options.plain ? "" : "#EXTM3U\n";
  for (const v1::Track& track : list.tracks()) {
    absl::StrAppend(&text, options.plain ? "" : Directives(track), Location(track.uri(), options),
                    "\n");
  }
  return text;
}

}  // namespace akin
