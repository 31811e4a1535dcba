#pragma once

#include "client/mpd/evening.h"
#include "client/rpc/client.h"

namespace akin {

// Up to `count` tracks to go on with, by the filter and the rules of `wishes`. Where those leave
// none, the spacing of artists gives way, and then if `may_repeat`, the skips and the older part of
// the history.
absl::StatusOr<std::vector<v1::Track>> NextTracks(const Client& client,
                                                  const v1::PlaylistRequest& wishes, int count,
                                                  bool may_repeat, Evening& evening);

}  // namespace akin
