#pragma once

#include <span>

#include "client/subsonic/api.h"

namespace akin {

struct SubsonicSong {
  // For messages.
  const std::string& name() const { return path.empty() ? tags.title() : path; }

  std::string id;
  std::string artist_id;
  // It may be made up from the tags.
  std::string path;
  int64_t size_bytes = 0;
  int64_t duration_seconds = 0;
  v1::TagEdits tags;
  // Stands for this version of its file, whatever its id: see SetDigests.
  std::string digest;
  bool has_look_alike = false;
};

// Each once. A server may leave some out, or all, without saying so.
absl::StatusOr<std::vector<SubsonicSong>> ListSongs(const SubsonicApi& api);
// NOT_FOUND if the server says that there is none.
absl::StatusOr<SubsonicSong> GetSong(const SubsonicApi& api, const std::string& id);

// A server gives no hash and no time of a file, so a digest is of its size, length, path and tags.
// Only where those cannot tell two songs apart is it of the id too.
void SetDigests(std::span<SubsonicSong> songs);

}  // namespace akin
