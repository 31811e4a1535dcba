#pragma once

#include "client/rpc/client.h"
#include "client/subsonic/songs.h"

namespace akin {

// For each song, the tracks of the one file of the library that is plainly the same, or none. That
// takes the same size in bytes, and either the same end of the path, or the same title, artist,
// album and length. It spares downloads, and whatever it misses is still found by its audio.
absl::StatusOr<std::vector<std::vector<v1::Track>>> FindSameFiles(
    const Client& client, std::span<const SubsonicSong* const> songs);

}  // namespace akin
