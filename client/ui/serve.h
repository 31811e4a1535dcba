#pragma once

#include <filesystem>
#include <vector>

#include "client/rpc/client.h"

namespace akin {

struct UiOptions {
  std::vector<std::filesystem::path> folders;
  int port = 50552;
};
// Serves the page until the process is ended.
absl::Status RunUi(const Client& client, const UiOptions& options);

}  // namespace akin
