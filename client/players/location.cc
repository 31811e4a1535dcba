#include "client/players/location.h"

#include "absl/strings/match.h"
#include "common/text.h"
#include "common/uri.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

Location Mapped(const fs::path& path, const PlaylistStyle& style) {
  for (const auto& [from, to] : style.prefix_map) {
    const std::string folder = fs::path(from) / "";
    if (!path.native().starts_with(folder)) continue;
    const std::string rest = path.native().substr(folder.size());
    const std::string base = to.empty() || to.ends_with('/') ? to : to + "/";
    if (absl::StrContains(to, "://"))
      return {Location::kUrl, Printable(base) + PercentEncoded(rest)};
    return {to.find(':') == 1 ? Location::kWindowsPath : Location::kPath, base + rest,
            to.starts_with('/') ? fs::path(base + rest) : path};
  }
  return {Location::kPath, path, path};
}

// Empty unless both have the same root.
fs::path Relative(const Location& file, const Location& folder) {
  const auto root = [](const Location& location) {
    return location.text.substr(0, location.kind == Location::kWindowsPath ? 2
                                   : location.text.starts_with('/')        ? 1
                                                                           : 0);
  };
  if (file.kind == Location::kUrl || file.kind != folder.kind || root(file) != root(folder))
    return {};
  return fs::path(file.text).lexically_relative(fs::path(folder.text).parent_path());
}

}  // namespace

Location Location::Of(const std::string& uri, const PlaylistStyle& style) {
  const std::optional<fs::path> path = PathOfUri(uri);
  if (!path) return {kUrl, Printable(uri)};
  Location location = Mapped(*path, style);
  if (style.relative_to.empty()) return location;
  const fs::path relative = Relative(location, Mapped(style.relative_to / "list", style));
  return relative.empty() ? location : Location{kPath, relative, location.absolute};
}

std::string TitleOrFileName(const v1::Track& track) {
  return track.title().empty() ? PathOfUri(track.uri()).value_or(track.uri()).stem().string()
                               : track.title();
}

std::string LabelOf(const v1::Track& track) {
  return Printable((track.artist().empty() ? "" : track.artist() + " - ") + TitleOrFileName(track));
}

bool FitsALine(const std::string& text) {
  return Printable(text) == text && CleanText(text, text.size()) == text;
}

std::string Anchored(const std::string& path) {
  const bool is_misread =
      path.starts_with('#') || path.find(':') < path.find('/') || !FitsALine(path);
  return is_misread && !path.starts_with('/') ? "./" + path : path;
}

}  // namespace akin
