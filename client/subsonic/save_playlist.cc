#include "client/subsonic/save_playlist.h"

#include <nlohmann/json.hpp>
#include <set>

#include "absl/strings/match.h"
#include "client/subsonic/songs.h"
#include "common/text.h"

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
  absl::Status saved = api.Call("createPlaylist", parameters).status();
  if (!absl::IsNotFound(saved)) return saved;
  const size_t gone = std::erase_if(parameters, [&](const auto& parameter) {
    return parameter.first == "songId" && absl::IsNotFound(GetSong(api, parameter.second).status());
  });
  if (gone == 0 || gone == taken.size()) return saved;
  Remark(absl::StrCat(Counted(gone, "song"), " left out, as gone from ", site.origin(),
                      "; `akin add` that address again"));
  return api.Call("createPlaylist", parameters).status();
}

}  // namespace akin
