#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "common/status.h"

namespace akin {

// What a model is for. Each role yields one descriptor.
enum class Role { kMcRbm, kBottleneck, kDefault };

// Also the role's name in a database, so it never changes.
const char* RoleName(Role role);
absl::StatusOr<Role> RoleNamed(absl::string_view name);

// The bytes of model files, at most one a role.
using ModelFiles = std::map<Role, std::string>;

// One model file, or the `*.akin` files of a folder. Fails on a damaged file, on two of one role,
// and on none at all.
absl::StatusOr<ModelFiles> ReadModelFiles(const std::filesystem::path& path);

// `chosen`, with the shipped model in every role that it leaves open.
absl::StatusOr<ModelFiles> WithShippedModels(ModelFiles chosen);

}  // namespace akin
