#pragma once

#include <filesystem>

#include "models/format/model_file.h"

namespace akin {

// Seal and Unseal, for the models, checkpoints and caches that a trainer keeps on disk. A file is
// replaced whole or not at all.
absl::Status WriteSealed(const std::filesystem::path& path,
                         const google::protobuf::MessageLite& message);
absl::Status ReadSealed(const std::filesystem::path& path, google::protobuf::MessageLite& message);

}  // namespace akin
