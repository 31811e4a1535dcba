#pragma once

#include <filesystem>
#include <string>

#include "common/parallel.h"
#include "common/status.h"

namespace akin {

struct ServerOptions {
  std::filesystem::path database;
  std::string listen;
  // Empty for the shipped models.
  std::filesystem::path models;
  int analysis_slots = AvailableCores();
};

// Serves until SIGINT or SIGTERM, then lets running calls finish for a few seconds. Call it before
// starting any thread, since it blocks those signals.
absl::Status Serve(const ServerOptions& options);

}  // namespace akin
