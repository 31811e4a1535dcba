#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "common/role.h"
#include "common/status.h"

namespace akin {

// The bytes of model files, at most one a role.
using ModelFiles = std::map<Role, std::string>;

// Fails on a damaged file, and on a second one of a role.
absl::Status AddModelFile(std::string bytes, ModelFiles& files);

// One model file, or the `*.akin` files of a folder.
absl::StatusOr<ModelFiles> ReadModelFiles(const std::filesystem::path& path);

// `chosen`, with the model of `others` in every role that it leaves open, but see OustsGenreHead.
ModelFiles Overlaid(ModelFiles chosen, ModelFiles others);

// Overlaid on the shipped models.
absl::StatusOr<ModelFiles> WithShippedModels(ModelFiles chosen);

}  // namespace akin
