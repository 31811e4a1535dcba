#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/status.h"

namespace akin {

// Writes a key, a certificate, two tokens and a config file into `folder`, and prints how to use
// them. The certificate is for `hosts` and this machine's own names and addresses. It replaces no
// file.
absl::Status WriteAccessFiles(const std::filesystem::path& folder,
                              const std::vector<std::string>& hosts);

}  // namespace akin
