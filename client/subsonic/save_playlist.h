#pragma once

#include "client/subsonic/api.h"

namespace akin {

// In the place of the user's own playlist of that name, if there is one. The server must have
// every track, and gets each of its songs once.
absl::Status SavePlaylist(const SubsonicApi& api, const std::string& name,
                          const v1::TrackList& list);

}  // namespace akin
