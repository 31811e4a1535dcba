#include <cmath>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "client/players/location.h"
#include "common/text.h"
#include "common/uri.h"

namespace akin {
namespace {

std::string Element(const std::string& name, const std::string& text) {
  if (text.empty()) return "";
  // XML has no way to hold the two non-characters.
  const std::string escaped = absl::StrReplaceAll(
      Printable(text),
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\uFFFE", "\uFFFD"}, {"\uFFFF", "\uFFFD"}});
  return absl::StrCat("      <", name, ">", escaped, "</", name, ">\n");
}

std::string AsUri(const Location& location) {
  if (location.kind == Location::kUrl) return location.text;
  if (location.kind == Location::kWindowsPath) {
    return absl::StrCat(
        "file:///", location.text.substr(0, 2),
        PercentEncoded(absl::StrReplaceAll(location.text.substr(2), {{"\\", "/"}})));
  }
  return location.text.starts_with('/') ? FileUri(location.text) : PercentEncoded(location.text);
}

}  // namespace

std::string ToXspf(const v1::TrackList& list, const PlaylistStyle& style) {
  std::string text = R"(<?xml version="1.0" encoding="UTF-8"?>
<playlist version="1" xmlns="http://xspf.org/ns/0/"
          xmlns:vlc="http://www.videolan.org/vlc/playlist/ns/0/">
  <trackList>
)";
  for (const v1::Track& track : list.tracks()) {
    absl::StrAppend(
        &text, "    <track>\n", Element("location", AsUri(Location::Of(track.uri(), style))),
        Element("title", TitleOrFileName(track)), Element("creator", track.artist()),
        Element("album", track.album()),
        Element("duration", absl::StrCat(std::llround(1000 * track.duration_seconds()))));
    if (track.cut_number() != 0) {
      absl::StrAppendFormat(
          &text, R"(      <extension application="http://www.videolan.org/vlc/playlist/0">
        <vlc:option>start-time=%.3f</vlc:option>
        <vlc:option>stop-time=%.3f</vlc:option>
      </extension>
)",
          track.start_seconds(), track.start_seconds() + track.duration_seconds());
    }
    text += "    </track>\n";
  }
  return text + "  </trackList>\n</playlist>\n";
}

}  // namespace akin
