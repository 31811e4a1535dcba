#pragma once

#include "client/players/playlist_file.h"

namespace akin {

// Where a playlist says that a track is.
struct Location {
  enum Kind {
    kPath,
    // With a drive, as in C:/Music, and so on another machine.
    kWindowsPath,
    kUrl,
  };

  static Location Of(const std::string& uri, const PlaylistStyle& style);

  Kind kind = kPath;
  std::string text;
  // For kPath, before it was made relative.
  std::filesystem::path absolute = {};
};

// Its own, or else its file's name.
std::string TitleOrFileName(const v1::Track& track);
// "Artist - Title", on one line.
std::string LabelOf(const v1::Track& track);

// With "./" before it if its start would be stripped, or read as a comment or as a URL's scheme.
std::string Anchored(const std::string& path);
// Players strip the spaces around a line.
bool FitsALine(const std::string& text);

}  // namespace akin
