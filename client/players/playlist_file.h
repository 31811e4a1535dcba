#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "akin/v1/akin.pb.h"
#include "common/status.h"

// Playlists as players read them. All are UTF-8, and no tag or file name can add an entry.

namespace akin {

struct PlaylistStyle {
  // If not empty, paths are written relative to this canonical folder, after both are mapped.
  std::filesystem::path relative_to;
  // A path under the first folder that fits is written under its replacement, which may be a URL.
  std::vector<std::pair<std::string, std::string>> prefix_map;
  // Of M3U: paths alone, without titles, lengths or the bounds of cuts.
  bool plain = false;
};

// Extended M3U. A name that a line cannot hold is written as an absolute file:// URI. Unless the
// list is plain, so is one that VLC would misread.
std::string ToM3u(const v1::TrackList& list, const PlaylistStyle& style);
// With VLC's extension for the bounds of cuts.
std::string ToXspf(const v1::TrackList& list, const PlaylistStyle& style);
// mpv's edit decision list, which plays as one piece with a chapter for each track or cut.
std::string ToEdl(const v1::TrackList& list, const PlaylistStyle& style);

struct M3uEntry {
  // As written.
  std::string line;
  // Canonical; empty if that is no file of this machine.
  std::filesystem::path file;
  // Of a cut.
  std::optional<double> start_seconds;
};
bool IsM3uName(const std::filesystem::path& path);
// Of any format that players use for lists.
bool IsPlaylistName(const std::filesystem::path& path);
// Its entries may be absolute or relative paths, or file:// URIs.
absl::StatusOr<std::vector<M3uEntry>> ReadM3u(const std::filesystem::path& path);

}  // namespace akin
