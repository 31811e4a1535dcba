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
  for (const Role role : {Role::kMcRbm, Role::kBottleneck, Role::kDefault}) {
    if (name == RoleName(role)) return role;
  }
  return InvalidArgument("there is no descriptor named \"", name, "\"");
}

absl::StatusOr<ModelFiles> ReadModelFiles(const fs::path& path) {
  std::error_code error;
  std::vector<fs::path> paths;
  if (fs::is_regular_file(path, error)) {
    paths.push_back(path);
  } else {
    for (fs::directory_iterator entry(path, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
      if (entry->path().extension() == ".akin") paths.push_back(entry->path());
    }
    if (error) return absl::ErrnoToStatus(error.value(), "cannot read models in " + path.string());
  }
  if (paths.empty()) return NotFound(path.string(), " holds no model files (*.akin)");

  ModelFiles files;
  for (const fs::path& file : paths) {
    AKIN_ASSIGN_OR_RETURN(std::string bytes, ReadFile(file, kMaxModelBytes));
    const absl::StatusOr<Role> role = RoleOf(bytes);
    if (!role.ok()) return WithContext(role.status(), file.string());
    if (!files.emplace(*role, std::move(bytes)).second) {
      return InvalidArgument(path.string(), " holds two ", RoleName(*role), " models; keep one");
    }
  }
  return files;
}

absl::StatusOr<ModelFiles> WithShippedModels(ModelFiles chosen) {
  AKIN_ASSIGN_OR_RETURN(ModelFiles shipped, ReadModelFiles(InstallPrefix() / "share/akin/models"));
  chosen.merge(shipped);
  return chosen;
}

}  // namespace akin
