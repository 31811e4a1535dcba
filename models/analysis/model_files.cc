#include "models/analysis/model_files.h"

#include <vector>

#include "akin/v1/model.pb.h"
#include "common/files.h"
#include "models/format/model_file.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<Role> RoleOf(const std::string& bytes) {
  v1::Model model;
  AKIN_RETURN_IF_ERROR(Unseal(bytes, model));
  switch (model.role_case()) {
    case v1::Model::kMcrbm:
      return Role::kMcRbm;
    case v1::Model::kBottleneck:
      return Role::kBottleneck;
    case v1::Model::kEmbedding:
      return Role::kDefault;
    case v1::Model::ROLE_NOT_SET:
      break;
  }
  return FailedPrecondition("not a kind of model that this release knows");
}

}  // namespace

const char* RoleName(Role role) {
  switch (role) {
    case Role::kMcRbm:
      return "mcrbm";
    case Role::kBottleneck:
      return "bottleneck";
    case Role::kDefault:
      return "default";
  }
  return "";
}

absl::StatusOr<Role> RoleNamed(absl::string_view name) {
  for (const Role role : kRoles) {
    if (name == RoleName(role)) return role;
  }
  return InvalidArgument("there is no descriptor named \"", name, "\"");
}

absl::Status AddModelFile(std::string bytes, ModelFiles& files) {
  AKIN_ASSIGN_OR_RETURN(const Role role, RoleOf(bytes));
  if (files.emplace(role, std::move(bytes)).second) return absl::OkStatus();
  return InvalidArgument("there are two ", RoleName(role), " models; keep one");
}

absl::StatusOr<ModelFiles> ReadModelFiles(const fs::path& path) {
  AKIN_ASSIGN_OR_RETURN(const std::vector<fs::path> paths, FindModelFiles(path));
  ModelFiles files;
  for (const fs::path& file : paths) {
    AKIN_ASSIGN_OR_RETURN(std::string bytes, ReadFile(file, kMaxModelBytes));
    AKIN_RETURN_IF_ERROR(WithContext(AddModelFile(std::move(bytes), files), file.string()));
  }
  return files;
}

absl::StatusOr<ModelFiles> WithShippedModels(ModelFiles chosen) {
  AKIN_ASSIGN_OR_RETURN(ModelFiles shipped, ReadModelFiles(InstallPrefix() / "share/akin/models"));
  chosen.merge(shipped);
  return chosen;
}

}  // namespace akin
