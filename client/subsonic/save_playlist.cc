#include "client/subsonic/save_playlist.h"

#include <nlohmann/json.hpp>
#include <set>

#include "absl/strings/match.h"

namespace akin {

absl::Status SavePlaylist(const SubsonicApi& api, const std::string& name,
                          const v1::TrackList& list) {
  const SubsonicSite& site = api.site();
  SubsonicApi::Parameters parameters = {{"name", name}};
  AKIN_ASSIGN_OR_RETURN(const nlohmann::json existing, api.Call("getPlaylists", {}));
  for (const nlohmann::json& playlist : ItemsAt(existing, "playlists", "playlist")) {
    const std::string owner = TextAt(playlist, "owner");
    if (TextAt(playlist, "name") != name ||
        !(owner.empty() || absl::EqualsIgnoreCase(owner, site.user)))
      continue;
    parameters = {{"playlistId", TextAt(playlist, "id")}};
    break;
  }
  // The cuts of a file are one song there.
  std::set<std::string> taken;
  for (const v1::Track& track : list.tracks()) {
    const std::vector<std::string> ids = IdsInLabel(track, site.name());
    if (ids.empty()) {
      return FailedPrecondition("track ", track.id(), " is not known to be on ", site.origin(),
                                "; `akin add` that address first");
    }
    if (taken.insert(ids.front()).second) parameters.emplace_back("songId", ids.front());
  }
  return api.Call("createPlaylist", parameters).status();
}

}  // namespace akin
