#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "client/players/location.h"
#include "common/file_table.h"
#include "common/files.h"
#include "common/text.h"
#include "common/uri.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxM3uBytes = 64 << 20;
constexpr char kStartOption[] = "#EXTVLCOPT:start-time=";

// VLC reads a path as a URL, where mpv takes it as it is. No spelling of these suits both.
bool HasUrlSyntax(const std::string& path) {
  for (size_t i = 0; i + 2 < path.size(); ++i) {
    if (path[i] == '%' && absl::ascii_isxdigit(path[i + 1]) && absl::ascii_isxdigit(path[i + 2]))
      return true;
  }
  return path.find_first_of("#?") != std::string::npos;
}

std::string LineOf(const std::string& uri, const PlaylistStyle& style) {
  const Location location = Location::Of(uri, style);
  if (location.kind == Location::kUrl)
    return (location.text.starts_with('#') ? "./" : "") + location.text;
  // On another machine, the file's own URI would be of no use.
  if (location.kind == Location::kWindowsPath && FitsALine(location.text)) return location.text;
  std::string line = Anchored(location.text);
  if (FitsALine(line) && (style.plain || !HasUrlSyntax(line))) return line;
  return FileUri(location.absolute);
}

std::string Directives(const v1::Track& track) {
  // FFmpeg and mpv look for HLS tags anywhere in the file, even in the middle of a line.
  const std::string shown = absl::StrReplaceAll(LabelOf(track), {{"#EXT", "# EXT"}});
  std::string lines =
      absl::StrCat("#EXTINF:", std::llround(track.duration_seconds()), ",", shown, "\n");
  if (track.cut_number() != 0) {
    absl::StrAppendFormat(&lines, "%s%.3f\n#EXTVLCOPT:stop-time=%.3f\n", kStartOption,
                          track.start_seconds(), track.start_seconds() + track.duration_seconds());
  }
  return lines;
}

}  // namespace

std::string ToM3u(const v1::TrackList& list, const PlaylistStyle& style) {
  std::string text = style.plain ? "" : "#EXTM3U\n";
  for (const v1::Track& track : list.tracks())
    absl::StrAppend(&text, style.plain ? "" : Directives(track), LineOf(track.uri(), style), "\n");
  return text;
}

bool IsPlaylistName(const std::filesystem::path& path) {
  constexpr std::array kExtensions = {".asx", ".b4s",  ".csv",  ".cue",  ".edl",
                                      ".fpl", ".jspf", ".json", ".pls",  ".smil",
                                      ".wax", ".wpl",  ".xml",  ".xspf", ".zpl"};
  return IsM3uName(path) ||
         std::ranges::count(kExtensions, FoldName(path.extension().string())) > 0;
}

bool IsM3uName(const fs::path& path) {
  return absl::EndsWithIgnoreCase(path.native(), ".m3u") ||
         absl::EndsWithIgnoreCase(path.native(), ".m3u8");
}

absl::StatusOr<std::vector<M3uEntry>> ReadM3u(const fs::path& path) {
  AKIN_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path, kMaxM3uBytes));
  const std::string text = PlainLines(bytes);
  std::vector<M3uEntry> entries;
  std::optional<double> start;
  for (absl::string_view line : absl::StrSplit(text, '\n', absl::SkipWhitespace())) {
    line = absl::StripAsciiWhitespace(line);
    if (absl::ConsumePrefix(&line, kStartOption)) {
      if (double seconds = 0; absl::SimpleAtod(line, &seconds)) start = seconds;
    } else if (!absl::StartsWith(line, "#")) {
      M3uEntry& entry =
          entries.emplace_back(M3uEntry{std::string(line), {}, std::exchange(start, std::nullopt)});
      absl::StatusOr<fs::path> file = LocateListedFile(path.parent_path(), DisplayName(entry.line));
      // VLC writes relative paths as URLs.
      if (!file.ok()) file = LocateListedFile(path.parent_path(), PercentDecoded(entry.line));
      entry.file = file.value_or("");
    }
  }
  return entries;
}

}  // namespace akin
