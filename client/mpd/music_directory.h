#pragma once

#include <span>

#include "client/mpd/player.h"
#include "client/rpc/client.h"

namespace akin {

// Between MPD's names for songs and the library's tracks.
class MusicDirectory {
 public:
  // `folder` is MPD's, as this machine sees it. `client` must outlive the result.
  static absl::StatusOr<MusicDirectory> Create(const Client& client,
                                               const std::filesystem::path& folder);

  // Of the tracks that MPD can have: under the folder, and where the links in it lead.
  std::vector<std::string> UriPrefixes() const;

  // Empty for a stream. For a track of a cue sheet, it is the sheet or the file that holds one.
  std::filesystem::path FileOf(const MpdSong& song) const;
  // One for each song, and 0 where the library lacks it.
  absl::StatusOr<std::vector<int64_t>> TrackIdsOf(std::span<const MpdSong> songs) const;

  // Gives what the queue then holds. NOT_FOUND if MPD does not have the track.
  absl::StatusOr<MpdSong> Enqueue(const v1::Track& track, MpdPlayer& player) const;

 private:
  explicit MusicDirectory(const Client& client) : client_(&client) {}

  // The audio files that may hold it.
  std::vector<std::filesystem::path> AudioOf(const MpdSong& song) const;
  absl::StatusOr<std::string> MpdNameOf(const std::filesystem::path& file) const;

  const Client* client_;
  // The real path of each with a final slash, and how MPD's names start there. The first is the
  // folder itself.
  std::vector<std::pair<std::string, std::string>> roots_;
};

}  // namespace akin
