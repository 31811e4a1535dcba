#pragma once

#include <filesystem>

#include "client/rpc/client.h"

namespace akin {

struct MpdOptions {
  std::filesystem::path music_folder;
  // As MpdPlayer::Connect takes it.
  std::string place;
  // The filter and the rules of the mix, without seeds.
  v1::PlaylistRequest wishes;
  int ahead = 5;
  bool once = false;
  int count = 25;
};
// Unless it is `once`, it runs until the process is ended, or MPD or the server refuses it.
absl::Status RunMpd(const Client& client, const MpdOptions& options);

}  // namespace akin
