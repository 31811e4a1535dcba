#pragma once

#include "client/rpc/client.h"
#include "client/ui/music_folders.h"

namespace httplib {
class Server;
}

namespace akin {

// The one route that takes a large body.
inline constexpr char kDropPath[] = "/api/hear";

// The page's files, its questions to the library, and the audio. The page can change nothing.
// `client` and `music` must outlive the server.
void AddRoutes(httplib::Server& http, const Client& client, const MusicFolders& music);

}  // namespace akin
