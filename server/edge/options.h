#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/parallel.h"

namespace akin {

// The flags of akin-server, which main.cc describes. An empty path means none.
struct ServerOptions {
  std::string database;
  std::filesystem::path cache;
  std::filesystem::path models;
  std::string listen;
  std::string http;
  std::vector<std::string> allowed_origins;
  std::string metrics;

  std::filesystem::path certificate;
  std::filesystem::path key;
  std::filesystem::path client_authority;
  std::filesystem::path read_token_file;
  std::filesystem::path write_token_file;
  std::string allowed_group;
  bool insecure = false;

  int analysis_slots = AvailableCores();
  int queue_seconds = 10;
  int idle_seconds = 60;
  int decoder_seconds = 30;
};

}  // namespace akin
